"""The action that stands for a coding agent's use of its own shell or editor."""

import json
from typing import Any

from stripe_gym.task import Step


class OwnCall(dict[str, Any]):
    """A call that has already run inside the sandbox. Its step runs no tool, and does the rest."""

    def __init__(self, name: str, arguments: dict[str, Any], output: str) -> None:
        super().__init__(name=name, arguments=arguments)
        self.output = output

    def as_step(self) -> Step:
        """Milestones know only the table's tools, so they see it as a command."""
        command = f"{self['name']} {json.dumps(self['arguments'], ensure_ascii=False)}"
        return Step("bash", {"command": command}, self.output, is_error=False)
