"""The env's tools that a program has none of its own for, and the prompt that tells of them."""

import json
from collections.abc import Callable, Sequence
from concurrent.futures import Future

from stripe_gym.coding_agents.events import ToolCalled
from stripe_gym.mcp.served_episode import Reply
from stripe_gym.runs.folder import Json
from stripe_gym.task import Action

_REPLACED = ("bash", "read_file", "write_file", "edit_file")
_RULES = """\
You work alone, in a Linux sandbox with no internet, and nobody will answer questions. Use your \
own shell and editor in /workspace, and keep your own notes out of it. Look up facts instead of \
guessing them, and check your work. Today's date is what `date` prints. Every tool call uses one \
of {steps} steps. When you are done, call `submit`."""
_NO_ALLOWANCE = "What the task says of a limit on characters does not hold for you."
_OVER_MCP = "The MCP server `stripe_gym` has these tools: {names}."
_AS_A_COMMAND = """\
The shell command `tool NAME 'ARGUMENTS AS JSON'` calls the tools below, as in \
`tool search_docs '{{"query": "refunds"}}'`. `tool get_task` shows the task again.

{tools}"""


class ServedTools:
    """The MCP server calls it on the I/O thread."""

    def __init__(
        self, task: str, tools: Sequence[Json], tell: Callable[[ToolCalled], None]
    ) -> None:
        self._task = task
        self.tools = [tool for tool in tools if tool["name"] not in _REPLACED]
        self.round = ""  # A program that shortens its history may have lost it.
        self.has_a_client = False
        self._tell = tell

    def prompt(self, steps: int, had_allowance: bool, over_mcp: bool) -> str:
        if over_mcp:
            reach = _OVER_MCP.format(names=", ".join(tool["name"] for tool in self.tools))
        else:
            reach = _AS_A_COMMAND.format(tools="\n".join(map(_described, self.tools)))
        rules = " ".join([_RULES.format(steps=steps), *[_NO_ALLOWANCE] * had_allowance])
        return f"{self._task}\n\n{rules}\n\n{reach}\n"

    def show_task(self) -> Reply:
        last_deploy = self.round and f"\n\nYour last deploy answered:\n{self.round}"
        return Reply(self._task + last_deploy, failed=False)

    def ask(self, action: Action) -> Future[Reply]:
        """A call is made even if the program gives up on it."""
        called = ToolCalled(action)
        called.reply.set_running_or_notify_cancel()
        if action["name"] in _REPLACED:
            called.reply.set_result(Reply("Use your own shell and editor for that.", failed=True))
        else:
            self._tell(called)
        return called.reply


def _described(tool: Json) -> str:
    schema = tool["parameters"]
    arguments = {
        name: each["type"] + ("" if name in schema["required"] else ", optional")
        for name, each in schema["properties"].items()
    }
    return f"- {tool['name']} {json.dumps(arguments)}: {tool['description']}"
