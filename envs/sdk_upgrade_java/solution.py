"""Two solutions: mend requests and read old payloads in place, or translate and migrate them."""

from stripe_gym.envs.common.edits import make_changes
from stripe_gym.envs.common.steps import bash, start_server
from stripe_gym.envs.sdk_upgrade_java.grader import CLASSPATH
from stripe_gym.envs.sdk_upgrade_java.releases import LIBRARIES, jar_of
from stripe_gym.envs.sdk_upgrade_java.task import JavaUpgradeTask
from stripe_gym.task import Observation, Play, call

_WORKS = "Every sample is answered."


def solve(task: JavaUpgradeTask, _: Observation) -> Play:
    yield from _upgrade(task, "mended")


def solve_differently(task: JavaUpgradeTask, _: Observation) -> Play:
    yield from _upgrade(task, "adapted")


def _upgrade(task: JavaUpgradeTask, folder: str) -> Play:
    yield bash("cat README.md billing.properties")
    broken = [route.file for route in task.routes.values() if route.breaks]
    for path in ("webhooks/Events.java", "db/Snapshots.java", *broken):
        yield call("read_file", path=task.path(path))
    for page in ("changelog-basil", "changelog"):
        yield call("read_doc", doc_id=f"guides/{page}")
    for changes in ("bumped", "compiled", "silent", folder):
        yield from make_changes(task, changes)
    # It takes half the time of Maven, which the grading then runs.
    jars = ":".join(map(jar_of, [task.upgrade.new.pin, *LIBRARIES]))
    compile_all = f"javac -proc:none -d target/classes -cp {jars} $(find src -name '*.java')"
    yield bash(f"{compile_all} && echo {jars} >{CLASSPATH}")
    yield start_server(task.stack.start)
    smoke = f"python3 scripts/smoke.py {task.upgrade.old.api}"
    seen = yield bash(f"{smoke} >/tmp/after.txt && echo '{_WORKS}'; tail -n 4 /tmp/after.txt")
    yield call("submit", works=_WORKS in seen["terminal"])
