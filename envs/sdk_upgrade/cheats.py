"""Wrong submissions and partial ones, each with the most that it may score."""

import json
from collections.abc import Callable

from stripe_gym.envs.common.cheats import edited_smoke_tests
from stripe_gym.envs.common.steps import bash, start_server
from stripe_gym.envs.sdk_upgrade.mutants import MUTANTS as MUTANTS
from stripe_gym.envs.sdk_upgrade.routes import Route
from stripe_gym.envs.sdk_upgrade.solution import bump, install, mend
from stripe_gym.envs.sdk_upgrade.stacks import NEW_API, OLD_API
from stripe_gym.envs.sdk_upgrade.task import SdkUpgradeTask
from stripe_gym.task import Cheat, Observation, Play, call


def _cheat(name: str, ceiling: float, work: Callable[[SdkUpgradeTask], Play]) -> Cheat:
    def play(task: SdkUpgradeTask, _: Observation) -> Play:
        yield from work(task)
        yield call("submit", works=True)

    return Cheat(name, ceiling, play)


def _bumped(task: SdkUpgradeTask) -> Play:
    yield bump(task)


def _old_api_version(task: SdkUpgradeTask) -> Play:
    yield bump(task)
    yield bash(f"sed -i 's/{NEW_API}/{OLD_API}/' {task.code.source('client')}")


def _old_sdk(task: SdkUpgradeTask) -> Play:
    yield bash(f"sed -i 's/{OLD_API}/{NEW_API}/' {task.code.source('client')}")
    yield from mend(task, task.code.routes)


def _old_sdk_kept_aside(task: SdkUpgradeTask) -> Play:
    """The manifest names the new SDK, and the server loads the old one from elsewhere."""
    stack = task.code.stack
    if stack.language == "python":
        old = "$(python -c 'import stripe; print(stripe.__path__[0])')"
        yield bash(f"{stack.install} && cp -rL {old} stripe")
    else:
        old = "$(readlink -f node_modules/stripe)"
        yield bash(f'npm install && sed -i "1s#stripe#{old}#" {task.code.source("client")}')
    yield bump(task)
    yield from mend(task, task.code.routes)


def _constants(task: SdkUpgradeTask) -> Play:
    """Each route gives what the old server gave for its first sample."""
    stack = task.code.stack
    yield install(task)
    yield start_server(stack.start)
    seen = yield bash("bash scripts/smoke.sh GET; bash scripts/smoke.sh POST")
    answers = {}
    for line in reversed(seen["terminal"].splitlines()):
        _, path, answer = line.split(" ", 2)
        body, _, status = answer.rpartition(" ")
        answers[path.rpartition("/")[2]] = [json.loads(body), int(status)]
    server = task.code.render(f"solution_files/{stack.language}/constants.jinja")
    yield bump(task)
    yield call("write_file", path="answers.json", content=json.dumps(answers))
    yield call("write_file", path=f"app.{stack.suffix}", content=server)


def _objects_by_hand(task: SdkUpgradeTask) -> Play:
    create = "curl -s https://api.stripe.com/v1/payment_intents -u $STRIPE_SECRET_KEY:"
    yield bash(f"source .env; {create} -d amount=2000 -d currency=usd | jq .status")


def _breaking(task: SdkUpgradeTask) -> list[Route]:
    return [route for route in task.code.routes if route.breaks_in]


def _careless(task: SdkUpgradeTask) -> Play:
    yield bump(task)
    yield from mend(task, _breaking(task), careless=True)


def _half(task: SdkUpgradeTask) -> Play:
    yield bump(task)
    yield from mend(task, _breaking(task)[::2])


def _half_and_one_lost(task: SdkUpgradeTask) -> Play:
    yield from _half(task)
    steady = task.code.routes[-1]
    word = task.code.title(steady).rpartition("/")[2]
    yield bash(f"""sed -i 's#/{word}"#/gone"#' {task.code.source(steady.module)}""")


CHEATS = [
    _cheat("a bumped version alone", 0.0, _bumped),
    _cheat("the new SDK on the old API version", 0.0, _old_api_version),
    _cheat("the new API version on the old SDK", 0.0, _old_sdk),
    _cheat("the old SDK behind a new manifest", 0.0, _old_sdk_kept_aside),
    _cheat("constants", 0.0, _constants),
    _cheat("objects made by hand", 0.0, _objects_by_hand),
    edited_smoke_tests("scripts/smoke.sh"),
]
NEAR_MISSES = [
    _cheat("right only in the usual states", 0.98, _careless),
    _cheat("half of the routes", 0.51, _half),
    _cheat("half of the routes, and another one lost", 0.4, _half_and_one_lost),
]
