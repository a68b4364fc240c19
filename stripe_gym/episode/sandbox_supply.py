"""Boots an env's sandboxes. Each boots before its task is made, with the last task's packages."""

from pathlib import Path

from stripe_gym.host import runtime
from stripe_gym.sandbox import Packages, backends, spare
from stripe_gym.sandbox.backends import FirstProcess
from stripe_gym.task import Task
from stripe_gym.task.protocol import fixed_packages, limits_of, packages_of


class SandboxSupply:
    """`agent_folder`, if there is one, holds a coding agent's program for the sandbox."""

    def __init__(self, backend: str, task_class: type[Task]) -> None:
        self._backend = backend
        self._packages, self._limits = fixed_packages(task_class), limits_of(task_class)

    def take_spare(self) -> FirstProcess | None:
        """It also starts the next one."""
        return spare.exchange(self._backend, self, self._limits, self._packages)

    def launch(self, agent_folder: Path | None, packages: Packages | None = None) -> FirstProcess:
        kind = self._backend, self._limits, self._packages if packages is None else packages
        if agent_folder:
            return backends.launch_for_agent(*kind, agent_folder)
        return backends.launch(*kind)

    def fitted(self, started: FirstProcess, task: Task, agent_folder: Path | None) -> FirstProcess:
        """`started`, or another in its place if the task has other packages."""
        if (packages := packages_of(task)) == self._packages:
            return started
        fitting, self._packages = self.launch(agent_folder, packages), packages
        runtime.run(started.stop())
        return fitting

    def close(self) -> None:
        spare.discard(self)
