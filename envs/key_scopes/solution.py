"""Two solutions. Every name and number in them is in the files that they read first."""

from collections.abc import Callable

from stripe_gym.envs.common.steps import bash, start_server, write_files
from stripe_gym.envs.key_scopes.codebase import COMMANDS
from stripe_gym.envs.key_scopes.company import Faults
from stripe_gym.envs.key_scopes.flows import Flow, Permissions, permissions
from stripe_gym.envs.key_scopes.task import KeyScopesTask
from stripe_gym.task import Observation, Play, call

_MENDED = Faults()
_OTHER_NEEDS = {
    "receipt": "payment_intent:read,payment_method:read,customer:read",
    "seller_refund": "connect payment_intent:read,connect charge:write",
    "seller_status": "connect connected_account:read",
    "fees": "connect charge:read",
}


def solve(task: KeyScopesTask, _: Observation) -> Play:
    """Keeps the calls that the routes make, and mends them."""
    return _play(task, solution_files(task))


def solve_differently(task: KeyScopesTask, _: Observation) -> Play:
    """Reaches the same results by other calls, which need other permissions."""
    return _play(task, second_solution_files(task))


def second_solution_files(task: KeyScopesTask) -> dict[str, str]:
    def needs(flow: Flow) -> Permissions:
        return permissions(_OTHER_NEEDS.get(flow.name, "")) or flow.needs

    return solution_files(task, needs=needs, flows="solution_files/second")


def solution_files(
    task: KeyScopesTask,
    faults: Faults = _MENDED,
    needs: Callable[[Flow], Permissions] = lambda flow: flow.needs,
    flows: str = "parts/flows",
) -> dict[str, str]:
    """The files that differ from the workspace's, with `faults` left in."""
    files = {
        **task.codebase.files(faults, migrated=True, flows=flows),
        **task.codebase.keys_file(needs),
    }
    return {path: text for path, text in files.items() if text != task.files[path]}


def _play(task: KeyScopesTask, files: dict[str, str]) -> Play:
    names = task.company.names
    yield call("read_file", path="README.md")
    yield bash(f"tail -n +1 .env {names['keys_file']} app.py payments.py db.py")
    yield start_server(COMMANDS["start"])
    yield bash("tail -n +1 templates/* static/*")
    for service in task.company.services:
        yield call("read_file", path=f"services/{service.name}.py")
    yield call("read_doc", doc_id="guides/authentication")
    yield from write_files(files)
    yield bash("python scripts/issue_keys.py --empty")
    yield start_server(COMMANDS["start"])
    yield bash("python tests/smoke.py  # With no permissions, every route must report the 403.")
    served = f"{names['config']},{names['page']},/static/{names['widget']}"
    yield bash(f"curl -s localhost:4242{{{served}}} | grep -oE '[prs]k_test_'")
    seen = yield bash("python scripts/issue_keys.py && python tests/smoke.py")
    yield call("submit", works=seen["terminal"].endswith("All passed"))
