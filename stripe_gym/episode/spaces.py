"""Gymnasium spaces for text and tool calls.

Gymnasium's own `Text` has a fixed alphabet, and its vector envs garble it in shared memory.
"""

import string
from collections.abc import Iterable
from typing import Any

from stripe_gym.episode.shared_memory import JsonSpace
from stripe_gym.errors import ToolError
from stripe_gym.tools import EVERY_TOOL, read_call


class AnyText(JsonSpace[str]):
    """Every string."""

    def sample(self, mask: Any = None, probability: Any = None) -> str:
        return "".join(self.np_random.choice(list(string.ascii_letters + " "), size=12))

    def contains(self, x: Any) -> bool:
        return isinstance(x, str)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, AnyText)

    def __repr__(self) -> str:
        return "AnyText()"


class ToolCall(JsonSpace[Any]):
    """The well-formed calls of some tools, as dicts or as JSON text."""

    def __init__(self, names: Iterable[str]) -> None:
        super().__init__()
        self._names = list(names)

    def sample(self, mask: Any = None, probability: Any = None) -> dict[str, Any]:
        tool = EVERY_TOOL[self._names[self.np_random.integers(len(self._names))]]
        arguments = {
            name: parameter.examples[self.np_random.integers(len(parameter.examples))]
            for name, parameter in tool.parameters.items()
            if parameter.required or self.np_random.random() < 0.5
        }
        return {"name": tool.name, "arguments": arguments}

    def contains(self, x: Any) -> bool:
        try:
            read_call(x, {name: EVERY_TOOL[name] for name in self._names})
        except ToolError:
            return False
        return True

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ToolCall) and other._names == self._names

    def __repr__(self) -> str:
        return f"ToolCall({', '.join(self._names)})"
