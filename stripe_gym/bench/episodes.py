"""An episode's first page, and its grading."""

import statistics
from functools import partial

import gymnasium

from stripe_gym.agent import Env, ScriptedAgent
from stripe_gym.bench.figure import Figure, in_turns, seconds
from stripe_gym.bench.sandboxes import CHECKOUT, written_envs
from stripe_gym.errors import InfraError
from stripe_gym.grading.trial import Trial
from stripe_gym.rollout.play import play
from stripe_gym.simulator import Account
from stripe_gym.snapshot import Snapshot
from stripe_gym.task import Task, call, load_solution
from stripe_gym.task.protocol import HasServer, limits_of, packages_of

_PAGE = call("browser_navigate", url="https://gallery.test/pages/1")
_STARTS_ALLOWED = {"full-stack": 15}
_USUAL_STARTS_ALLOWED = 5


def first_page() -> list[Figure]:
    shared, launched = [], []
    with gymnasium.make(CHECKOUT, difficulty="easy") as env:
        _first_page_seconds(env, 0)
        for seed in range(9):
            shared.append(_first_page_seconds(env, seed))
            env.close()
            launched.append(_first_page_seconds(env, seed))
    ours, baseline = statistics.median(shared), statistics.median(launched)
    against = "launching Chromium and loading it"
    return [Figure("an episode's first page", "s", ours, against, baseline, "times faster", 3)]


def grading() -> list[Figure]:
    return [figure for env_id in written_envs() if (figure := _grading(env_id))]


def solve(env: Env, seed: int) -> int:
    """Plays the reference solution, which must score 1. Returns the number of steps."""
    oracle = partial(ScriptedAgent, load_solution(env.get_wrapper_attr("task_class")))
    ending = play(env, oracle, seed).trajectory["extra"]
    if ending["score"] != 1:
        raise InfraError(f"The oracle scored {ending['score']} on {ending['env']}, seed {seed}.")
    return int(ending["steps"])


def _first_page_seconds(env: Env, seed: int) -> float:
    env.reset(seed=seed)

    def navigate() -> None:
        if error := env.step(_PAGE)[0]["error"]:
            raise InfraError(f"The page did not open: {error}")

    return seconds(navigate)


def _grading(env_id: str) -> Figure | None:
    """None for a task that has no app."""
    with gymnasium.make(env_id) as env:
        env.reset(seed=0)
        task = env.get_wrapper_attr("task")
        start_app = partial(_start_app, task)
        if not isinstance(task, HasServer) or not (command := task.start_app):
            return None
        solve(env, 0)
        task_class, state = env.get_wrapper_attr("task_class"), env.get_wrapper_attr("final_state")
        ours, baseline = in_turns(
            # A task made anew, since one that has graded may remember what it worked out.
            lambda: seconds(partial(task_class(state.instance).grade, state)),
            lambda: seconds(partial(start_app, state, command)),
            rounds=3,
        )
    allowed = _STARTS_ALLOWED.get(task.category, _USUAL_STARTS_ALLOWED)
    name, against = f"grading, {env_id}", "starting its app"
    return Figure(name, "s", ours, against, baseline, "times as long", allowed)


def _start_app(task: Task, state: Snapshot, command: str) -> None:
    account = Account.from_json(state.account)
    with Trial(account, state.workspace, packages_of(task), limits_of(task)) as trial:
        if not (started := trial.start(command)).ok:
            raise InfraError(f"The app did not start: {started.output}")
