"""Whether the agent saw the main path work on the code that it handed in."""

from stripe_gym.grading.stack import Stack
from stripe_gym.sandbox import Sandbox
from stripe_gym.task import Progress, Task
from stripe_gym.task.protocol import HasJobs, HasMainPath, HasNonCode, HasServer


class Validation:
    def __init__(self, task: Task, sandbox: Sandbox, at_reset: Progress) -> None:
        usual = _changes_by_app if isinstance(task, HasServer | HasJobs) else _changes_made
        self._count = task.main_path_runs if isinstance(task, HasMainPath) else usual
        self._not_code = task.not_code if isinstance(task, HasNonCode) else ()
        stack = getattr(task, "stack", None)
        self._more_code = stack.sources if isinstance(stack, Stack) else ()
        self._sandbox = sandbox
        self._runs = self._count(at_reset)
        self.tested_code: str | None = None

    def has_new_run(self, progress: Progress) -> bool:
        """It reads the account, so it belongs on the I/O thread."""
        before, self._runs = self._runs, self._count(progress)
        return self._runs > before

    def note_run(self) -> None:
        self.tested_code = self._code()

    def holds(self) -> bool:
        return self.tested_code is not None and self.tested_code == self._code()

    def _code(self) -> str | None:
        paths = [*self._more_code, "--", *self._not_code]
        done = self._sandbox.run(["bash", "/opt/shell/fingerprint", *paths])
        return done.output.decode(errors="replace") if done.status == 0 else None


def _changes_by_app(progress: Progress) -> int:
    return progress.app_called("POST .*")


def _changes_made(progress: Progress) -> int:
    """For a task that names neither a main path nor an app."""
    log = progress.account.request_log
    return sum(call.method == "POST" and call.status == 200 for call in log)
