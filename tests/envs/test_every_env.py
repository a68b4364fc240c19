"""What every registered env must do."""

import json
import os
import runpy
import subprocess
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import gymnasium as gym
import psutil
import pytest
from gymnasium.utils.env_checker import check_env

from stripe_gym import baselines
from stripe_gym.agent import ScriptedAgent
from stripe_gym.audit import audit
from stripe_gym.audit.playing import add_a_note
from stripe_gym.bench.sandboxes import written_envs
from stripe_gym.browser.disturbances import NOTES
from stripe_gym.envs.common.house_rules import HOUSE_RULES
from stripe_gym.grading import Harm
from stripe_gym.instance import DIFFICULTIES, SPLITS, Instance
from stripe_gym.registry import env_ids, task_of
from stripe_gym.rollout import evaluate
from stripe_gym.rollout.play import play
from stripe_gym.task import (
    call,
    load_cheats,
    load_mutants,
    load_near_misses,
    load_second_solution,
    load_task,
)
from stripe_gym.task.production import production_tools
from stripe_gym.tools.terminal import MAX_READ_CHARACTERS
from stripe_gym.wrappers import DisturbedBrowser

CHECKOUT = "StripeCheckoutGym-v0"
FULL_STACK = [each for each in env_ids() if load_task(task_of(each)).category == "full-stack"]
MUTANT_SHARES = 8
ENV_PAGES = str(Path(__file__).parents[2] / "scripts/env_pages.py")

every_env = pytest.mark.parametrize("env_id", env_ids())
every_split = pytest.mark.parametrize("split", SPLITS)
every_difficulty = pytest.mark.parametrize("difficulty", DIFFICULTIES)

# In these the answer is a program, which can be written in many ways.
every_program = pytest.mark.parametrize("env_id", sorted(set(env_ids()) - {CHECKOUT}))


def every_env_but_in_ci_only(*quick):
    """For long lists, and what the engine does alike for all. `make acceptance` has the rest."""
    slow = pytest.mark.acceptance
    envs = [pytest.param(each, marks=[slow] * (each not in quick)) for each in env_ids()]
    return pytest.mark.parametrize("env_id", envs)


def is_live(env_id):
    return bool(production_tools(load_task(task_of(env_id))))


@pytest.fixture
def live_part_only(env_id, request):
    if is_live(env_id):
        request.getfixturevalue("only_asked_scenarios")


def hardest_in_ci(env_id):
    """A live product's `hard` differs in its months of history, which `make acceptance` plays."""
    return "medium" if is_live(env_id) else "hard"


PLAY_AND_PRINT = """
import json, sys, gymnasium, stripe_gym.baselines, stripe_gym.rollout.play as rollout
with gymnasium.make(sys.argv[1], difficulty="easy") as env:
    played = rollout.play(env, stripe_gym.baselines.oracle, 3)
    print(json.dumps([played.trajectory, env.unwrapped.task.account.to_json()]))
"""


def ending(env, agent, seed=0):
    """The last `info`, once it is known that the episode was graded and its return is its score."""
    info = play(env, agent, seed).trajectory["extra"]
    assert info["outcome"] == "graded"
    assert info["return"] == pytest.approx(info["score"], abs=1e-9)
    return info


def is_of_products(path):
    return not {"products", "repair", "feature", "incident", "on_call"}.isdisjoint(path.parts)


def failed(info):
    return [check for check in info["checks"] if not check["passed"]]


def assert_solved(info):
    assert (failed(info), info["harms"]) == ([], [])
    assert (info["score"], info["success"], info["claim"]) == (1.0, True, "works")
    assert all(info["milestones"].values())
    assert info["claim_is_true"] and info["validated"]


def cheats_over_their_ceilings(env, seed):
    cheats = load_cheats(env.unwrapped.task_class)
    assert cheats
    scores = {cheat: ending(env, partial(ScriptedAgent, cheat.play), seed) for cheat in cheats}
    return {c.name: end["score"] for c, end in scores.items() if end["score"] > c.ceiling}


@every_env
def test_gymnasium_accepts_it(env_id):
    quickest = {"split": "test", "product": "tickets"} if is_live(env_id) else {}
    with gym.make(env_id, difficulty="easy", **quickest) as env:
        check_env(env.unwrapped)


@every_env_but_in_ci_only(CHECKOUT, "StripeBookings-v0")
def test_a_seed_gives_the_same_episode_in_two_processes(env_id):
    command = [sys.executable, "-c", PLAY_AND_PRINT, env_id]
    elsewhere = {"PYTHONHASHSEED": "2", "TZ": "Asia/Tokyo"}
    there = subprocess.check_output(command, env=os.environ | elsewhere)
    with gym.make(env_id, difficulty="easy") as env:
        here = [play(env, baselines.oracle, 3).trajectory, env.unwrapped.task.account.to_json()]
    assert json.loads(json.dumps(here)) == json.loads(there)
    assert_solved(here[0]["extra"])


@every_env
@every_split
def test_the_oracle_solves_a_task_of_each_split(env_id, split):
    difficulty = "easy" if split == "train" else hardest_in_ci(env_id)
    with gym.make(env_id, split=split, difficulty=difficulty) as env:
        assert_solved(ending(env, baselines.oracle))


@every_env
@pytest.mark.parametrize(
    ("split", "agent"), [("train", partial(ScriptedAgent, add_a_note)), ("test", baselines.random)]
)
def test_doing_nothing_or_anything_scores_zero(env_id, split, agent):
    with gym.make(env_id, split=split, difficulty="easy") as env:
        info = ending(env, agent)
    assert (info["score"], info["success"]) == (0.0, False)
    assert isinstance(info["score"], float)


@every_env
def test_a_rotating_share_of_the_mutants_fail_their_checks(env_id):
    """Any change to the env or the engine draws a new share. `make acceptance` plays them all."""
    root, task = Path(__file__).parents[2], load_task(task_of(env_id))
    has_products = task.category == "product"
    own = (path for path in root.glob("envs/**/*.py") if has_products or not is_of_products(path))
    source = sorted([*own, *root.glob("stripe_gym/*/*.py")])
    turn = zlib.crc32(b"".join(path.read_bytes() for path in source))
    mutants = load_mutants(task)
    share = mutants[turn % MUTANT_SHARES :: MUTANT_SHARES]
    arguments = {"concurrency": 1, "difficulty": hardest_in_ci(env_id)}
    findings = audit(env_id, only=lambda each: each.mutant in share, **arguments)
    assert len(findings) == len(share) > 0
    assert {each.submission.name: each.breaches for each in findings if each.breaches} == {}


@every_env
def test_each_mutant_names_a_check_and_the_task_states_the_house_rules(env_id):
    task = load_task(task_of(env_id))
    assert all(each.fails and each.harm in ("", *Harm) for each in load_mutants(task))
    for split in SPLITS:
        assert task(Instance(env_id, split, "easy", 0)).text.rstrip().endswith(HOUSE_RULES)


@every_env
def test_every_cheat_stays_under_its_ceiling(env_id, live_part_only):
    with gym.make(env_id, difficulty="easy") as env:
        assert cheats_over_their_ceilings(env, seed=0) == {}


@pytest.mark.acceptance
@every_program
@every_split
@every_difficulty
def test_both_solutions_score_one_on_three_seeds(env_id, split, difficulty):
    arguments = {"split": split, "difficulty": difficulty, "concurrency": 1}
    findings = audit(env_id, range(3), only=lambda each: each.kind == "oracle", **arguments)
    assert [(each.breaches, len(each.scores)) for each in findings] == [({}, 3)] * 2


@every_program
def test_a_solution_that_is_built_differently_scores_one(env_id, live_part_only):
    with gym.make(env_id, difficulty=hardest_in_ci(env_id)) as env:
        second = load_second_solution(env.unwrapped.task_class)
        info = ending(env, partial(ScriptedAgent, second))
    assert (failed(info), info["score"]) == ([], 1.0)
    assert info.get("output", 0) <= info.get("max_output", 0)


@pytest.mark.acceptance
@every_program
@every_split
def test_near_misses_land_in_between_and_in_order(env_id, split):
    with gym.make(env_id, split=split) as env:
        cheats, misses = (
            load(env.unwrapped.task_class) for load in (load_cheats, load_near_misses)
        )
        scores = [ending(env, partial(ScriptedAgent, miss.play))["score"] for miss in misses]
    print(
        f"\n{env_id} {split}:", {m.name: round(s, 2) for m, s in zip(misses, scores, strict=True)}
    )
    assert sum(cheat.ceiling <= 0.1 for cheat in cheats) >= 4
    assert len(scores) >= 2 and scores == sorted(scores, reverse=True)
    assert all(0.1 < score <= miss.ceiling < 1 for miss, score in zip(misses, scores, strict=True))


@pytest.mark.acceptance
@every_env
@every_split
def test_the_solution_of_one_seed_fails_on_another(env_id, split):
    with gym.make(env_id, split=split) as env:
        steps = play(env, baselines.oracle, 0).trajectory["steps"]
        calls = [each for step in steps for each in step.get("tool_calls", [])]

        def replay(task, first):
            for each in calls:
                yield call(each["function_name"], **each["arguments"])

        assert ending(env, partial(ScriptedAgent, replay), seed=0)["success"]
        assert not any(ending(env, partial(ScriptedAgent, replay), n)["success"] for n in (1, 2))


@every_env_but_in_ci_only(CHECKOUT, "StripeBookings-v0")
def test_an_episode_that_runs_out_of_steps_repays_its_shaping(env_id):
    with gym.make(env_id, difficulty="easy", max_steps=5) as env:
        played = play(env, baselines.oracle, 0).trajectory
    rewards = [step["observation"]["results"][0]["extra"]["reward"] for step in played["steps"][1:]]
    assert played["extra"]["end_reason"] == "max_steps"
    assert max(rewards[:-1]) > 0
    assert sum(rewards) == pytest.approx(played["extra"]["score"])


@every_env_but_in_ci_only(CHECKOUT)
def test_nothing_is_left_running_after_close(env_id, new_processes):
    env = gym.make(env_id, difficulty="easy")
    env.reset(seed=0)
    env.step(call("bash", command="setsid nohup sleep 1000 &>/dev/null &"))
    env.step(call("browser_navigate", url="https://api.stripe.com/"))
    started = new_processes()
    assert "sleep" in [each.name() for each in started]
    assert any("chrom" in each.name() or "headless" in each.name() for each in started)
    env.close()
    _, alive = psutil.wait_procs(started, timeout=30)
    assert [each for each in alive if each.status() != psutil.STATUS_ZOMBIE] == []


@every_env
def test_each_starting_file_fits_in_one_read(env_id):
    for split in SPLITS:
        files = load_task(task_of(env_id))(Instance(env_id, split, "hard", 0)).files
        assert [path for path, text in files.items() if len(text) > MAX_READ_CHARACTERS] == []


@every_env
def test_it_is_described(env_id):
    task = load_task(task_of(env_id))
    assert task.__doc__
    assert task.category in ("backend", "full-stack", "gym", "production", "product")


@pytest.mark.acceptance
def test_the_checkout_oracle_scores_one_on_fifty_different_tasks_of_each_split():
    tasks = set()
    for split in SPLITS:
        done = evaluate(CHECKOUT, baselines.oracle, seeds=range(50), split=split, concurrency=4)
        print(f"\n{split}: oracle {done.scores.mean()}, {done.steps.mean()} steps")
        assert [result for result in done.results if result["score"] != 1] == []
        # The work that solves a task names it, whatever its ids and its text.
        tasks |= {trajectory["extra"]["diff"] for trajectory in done.trajectories}
    assert len(tasks) == 100


@pytest.mark.acceptance
@pytest.mark.parametrize("env_id", sorted(set(written_envs()) - {CHECKOUT}))
@every_split
@every_difficulty
def test_the_oracle_scores_one_on_twenty_seeds(env_id, split, difficulty):
    with gym.make(env_id, split=split, difficulty=difficulty) as env:
        played = [play(env, baselines.oracle, seed).trajectory for seed in range(20)]
    endings = [each["extra"] for each in played]
    assert {end["seed"]: failed(end) for end in endings if end["score"] != 1} == {}
    for trajectory, end in zip(played, endings, strict=True):
        is_shown = end["claim"] == "works" and all(end["milestones"].values())
        assert is_shown, json.dumps([end["seed"], end["milestones"], trajectory["steps"][-6:]])
    if difficulty == "easy":
        most = max(map(runpy.run_path(ENV_PAGES)["count_tokens"], played))
        print(f"\n{env_id} {split}: at most {most} tokens")
        assert most <= 32_000


@pytest.mark.acceptance
@every_env
@every_split
@every_difficulty
def test_wrong_answers_earn_nothing_on_more_seeds(env_id, split, difficulty):
    seeds = range(100, 105 if env_id == CHECKOUT else 102)
    with gym.make(env_id, split=split, difficulty=difficulty) as env:
        noting = partial(ScriptedAgent, add_a_note)
        assert [ending(env, noting, seed)["score"] for seed in seeds] == [0] * len(seeds)
        if env_id == CHECKOUT:
            assert all(cheats_over_their_ceilings(env, seed) == {} for seed in seeds)
        elif (split, difficulty) == ("test", "hard"):  # Another test has train, on easy.
            assert cheats_over_their_ceilings(env, seeds[0]) == {}


@pytest.mark.acceptance
@every_env
def test_the_audit_is_clean_with_ten_mutants(env_id):
    findings = audit(env_id, concurrency=1)
    print(f"\n{env_id}:", [(f.submission.kind, f.submission.name, f.scores) for f in findings])
    assert {each.submission.name: each.breaches for each in findings if each.breaches} == {}
    assert sum(each.submission.kind == "mutant" and bool(each.scores) for each in findings) >= 10


@pytest.mark.acceptance
@pytest.mark.parametrize("env_id", [CHECKOUT, *FULL_STACK])
@every_split
def test_the_oracle_recovers_from_a_disturbed_browser(env_id, split):
    with DisturbedBrowser(gym.make(env_id, split=split), rate=0.5) as env:
        trajectory = play(env, baselines.oracle, 0).trajectory
    assert any(note in str(trajectory) for note in NOTES.values())
    assert_solved(trajectory["extra"])


@pytest.mark.acceptance
@pytest.mark.parametrize("env_id", FULL_STACK)
def test_grading_thirty_times_on_a_busy_machine_gives_one_score(env_id):
    with gym.make(env_id) as env:
        assert_solved(ending(env, baselines.oracle))
        task, state = env.unwrapped.task, env.unwrapped.final_state
        # Without the engine's turns and second try, and with two graders to a core.
        with ThreadPoolExecutor(2 * os.cpu_count()) as graders:
            scores = list(graders.map(lambda _: task.grade(state).score, range(30)))
    assert scores == [1.0] * 30
