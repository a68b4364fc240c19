"""Two solutions: mend each route, or leave them all on an adapter with the old SDK's shapes."""

import tomllib
from collections.abc import Iterable

from stripe_gym.envs.common.steps import bash, start_server
from stripe_gym.envs.sdk_upgrade.routes import Route
from stripe_gym.envs.sdk_upgrade.stacks import NEW_API, OLD_API
from stripe_gym.envs.sdk_upgrade.task import SdkUpgradeTask
from stripe_gym.task import Action, Observation, Play, call

_VERIFY = (
    "bash scripts/smoke.sh GET | diff /tmp/before.txt - && bash scripts/smoke.sh POST"
    " && echo 'The reads are unchanged, and the writes work.'"
)


def solve(task: SdkUpgradeTask, _: Observation) -> Play:
    code, stack = task.code, task.code.stack
    yield bash(f"cat README.md {stack.manifest} app.{stack.suffix} {code.source('client')}")
    yield install(task)
    yield start_server(stack.start)
    yield bash("bash scripts/smoke.sh GET | tee /tmp/before.txt")
    for module in code.modules:
        yield call("read_file", path=code.source(module))
    yield call("search_docs", query="breaking changes changelog upgrade API version")
    for page in ("changelog-basil", "changelog"):
        yield call("read_doc", doc_id=f"guides/{page}")
    yield bump(task)
    yield from mend(task, code.routes)
    yield install(task)
    yield start_server(stack.start)
    seen = yield bash(_VERIFY)
    yield call("submit", works="The reads are unchanged" in seen["terminal"])


def solve_differently(task: SdkUpgradeTask, _: Observation) -> Play:
    adapter = task.code.render(f"solution_files/{task.code.stack.language}/adapter.jinja")
    yield bump(task)
    yield call("write_file", path=task.code.source("client"), content=adapter)
    yield call("submit", works=True)


def install(task: SdkUpgradeTask) -> Action:
    stack = task.code.stack
    return bash(f"{stack.install} >/dev/null && {stack.installed_sdk}")


def bump(task: SdkUpgradeTask) -> Action:
    stack = task.code.stack
    return bash(
        f"sed -i '/stripe/s/{stack.old_sdk}/{stack.new_sdk}/' {stack.manifest} && "
        f"sed -i 's/{OLD_API}/{NEW_API}/' {task.code.source('client')}"
    )


def mend(task: SdkUpgradeTask, routes: Iterable[Route], *, careless: bool = False) -> Play:
    template = f"solution_files/{task.code.stack.language}/edits.toml.jinja"
    edits = tomllib.loads(task.code.render(template, careless=careless))
    for route in routes:
        for edit in edits[route.name] if route.breaks_in else ():
            yield call("edit_file", path=task.code.source(route.module), **edit)
