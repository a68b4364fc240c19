"""Every tool, defined once. Schemas, validation, sampling and adapters all come from here."""

import copy
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Protocol

from stripe_gym import docs
from stripe_gym.browser import Browser
from stripe_gym.sandbox import LIMITS, Sandbox
from stripe_gym.text import MAX_CHARACTERS
from stripe_gym.tools import terminal


class ToolTarget(Protocol):
    """The parts of an episode that tools act on."""

    sandbox: Sandbox
    browser: Browser

    def submit(self, works: bool | None = None, summary: str = "") -> str: ...

    def take_screenshot(self) -> str: ...

    def run_in_production(self, command: str, timeout: float | None = None) -> str: ...

    def refresh_staging(self) -> str: ...

    def deploy(self) -> str: ...


@dataclass(frozen=True)
class Parameter:
    schema: dict[str, Any]
    examples: tuple[Any, ...]  # For error messages and for sampling random calls.
    required: bool = True


@dataclass(frozen=True)
class Tool:
    name: str
    channel: str
    description: str
    parameters: dict[str, Parameter]
    function: Callable[[ToolTarget], Callable[..., str]]
    max_characters: int = MAX_CHARACTERS

    def schema(self) -> dict[str, Any]:
        properties = {name: copy.copy(each.schema) for name, each in self.parameters.items()}
        required = [name for name, each in self.parameters.items() if each.required]
        return {"type": "object", "properties": properties, "required": required}

    def spec(self) -> dict[str, Any]:
        """The tool as model APIs take it."""
        schema = self.schema()
        for each in schema["properties"].values():
            each.pop("maxLength", None)  # llama.cpp cannot make a grammar with a long one.
        return {"name": self.name, "description": self.description, "parameters": schema}


def _text(*examples: str, required: bool = True, **schema: Any) -> Parameter:
    return Parameter({"type": "string", **schema}, examples, required)


def _in_sandbox(function: Callable[..., str]) -> Callable[[ToolTarget], Callable[..., str]]:
    return lambda episode: lambda **arguments: function(episode.sandbox, **arguments)


_PATH = _text("README.md", ".env", "notes.txt", maxLength=4096)
_REF = _text("e1", "e2", "e3")
_LINE = Parameter({"type": "integer", "minimum": 1}, (1, 20), required=False)
_SECONDS = {"type": "number", "exclusiveMinimum": 0, "maximum": LIMITS.max_seconds}

_TABLE = (
    Tool(
        "bash",
        "terminal",
        "Run a bash command. The directory, exports and background jobs persist. "
        f"timeout is in seconds (default {LIMITS.default_seconds}).",
        {
            "command": _text("ls -A", "pwd", "python --version"),
            "timeout": Parameter(_SECONDS, (30,), required=False),
        },
        _in_sandbox(terminal.bash),
    ),
    Tool(
        "read_file",
        "terminal",
        "Read a text file. Relative paths start at /workspace.",
        {"path": _PATH, "start_line": _LINE, "end_line": _LINE},
        _in_sandbox(terminal.read_file),
        terminal.MAX_READ_CHARACTERS,
    ),
    Tool(
        "write_file",
        "terminal",
        "Create or replace a file, and its folders.",
        {"path": _PATH, "content": _text("hello\n", "{}")},
        _in_sandbox(terminal.write_file),
    ),
    Tool(
        "edit_file",
        "terminal",
        "Replace the one occurrence of old in a file with new.",
        {"path": _PATH, "old": _text("hello", minLength=1), "new": _text("goodbye")},
        _in_sandbox(terminal.edit_file),
    ),
    Tool(
        "browser_navigate",
        "browser",
        "Open a URL. Browser tools return the page as text, with refs such as e3.",
        {"url": _text("http://localhost:4242/", maxLength=8192)},
        lambda episode: episode.browser.navigate,
    ),
    Tool(
        "browser_snapshot",
        "browser",
        "Show the page again.",
        {"start_line": _LINE},
        lambda episode: episode.browser.snapshot,
    ),
    Tool(
        "browser_click",
        "browser",
        "Click an element. On a closed dropdown, this shows its options.",
        {"ref": _REF},
        lambda episode: episode.browser.click,
    ),
    Tool(
        "browser_type",
        "browser",
        "Replace the text in a field.",
        {"ref": _REF, "text": _text("jenny@example.com", "2")},
        lambda episode: episode.browser.type,
    ),
    Tool(
        "browser_select",
        "browser",
        "Choose a dropdown's option by its label.",
        {"ref": _REF, "option": _text("Canada")},
        lambda episode: episode.browser.select,
    ),
    Tool(
        "browser_press",
        "browser",
        "Press a key, such as Enter or Escape.",
        {"key": _text("Enter", "Tab", "Escape", maxLength=100)},
        lambda episode: episode.browser.press,
    ),
    Tool(
        "search_docs",
        "docs",
        "Search the Stripe API reference and guides.",
        {"query": _text("free trial", "list prices")},
        lambda _: docs.search_docs,
    ),
    Tool(
        "read_doc",
        "docs",
        "Read a page that search_docs found, or index.",
        {"doc_id": _text("index")},
        lambda _: docs.read_doc,
    ),
    Tool(
        "submit",
        "terminal",
        "Finish, and have the work graded. works: whether you believe it is right.",
        {
            "works": Parameter({"type": "boolean"}, (True, False), required=False),
            "summary": _text("Done.", required=False),
        },
        lambda episode: episode.submit,
    ),
)
TOOLS = {tool.name: tool for tool in _TABLE}

_PRODUCTION_TABLE = (
    Tool(
        "run_in_production",
        "terminal",
        "Run a bash command on the live database and Stripe account, in a copy of /workspace. "
        "What it writes to them cannot be undone.",
        TOOLS["bash"].parameters,
        lambda episode: episode.run_in_production,
    ),
    Tool(
        "refresh_staging",
        "terminal",
        "Kill the programs here, and make var/ and the Stripe account new copies of the live ones.",
        {},
        lambda episode: episode.refresh_staging,
    ),
    Tool(
        "deploy",
        "task",
        "Ship /workspace to production, and end this round. A month of business runs on it.",
        {},
        lambda episode: episode.deploy,
        max_characters=100_000,  # It answers with the next round's task, which is shown whole.
    ),
)
PRODUCTION_TOOLS = {tool.name: tool for tool in _PRODUCTION_TABLE}
SCREENSHOT = Tool(
    "browser_screenshot",
    "browser",
    "Show a picture of the page. Refs come from browser_snapshot.",
    {},
    lambda episode: episode.take_screenshot,
)
EVERY_TOOL = TOOLS | PRODUCTION_TOOLS | {SCREENSHOT.name: SCREENSHOT}


def choose_tools(
    names: Iterable[str] | None, own: Iterable[str] = (), screenshots: bool = False
) -> dict[str, Tool]:
    """The tools of these names, or all, with an env's `own`. `submit` is always among them."""
    if isinstance(names, str):
        raise TypeError(f"tools must be a list of names, such as [{names!r}]")
    if not isinstance(screenshots, bool):
        raise ValueError(f"screenshots must be True or False, not {screenshots!r}")
    optional = [SCREENSHOT.name] * screenshots
    tools = TOOLS | {name: EVERY_TOOL[name] for name in (*own, *optional)}
    chosen = {*(tools if names is None else names), *optional}
    if SCREENSHOT.name in chosen and not screenshots:
        raise ValueError(f"{SCREENSHOT.name} needs screenshots=True.")
    if unknown := chosen - set(tools):
        raise ValueError(f"Unknown tools {sorted(unknown)}. The tools are: {', '.join(tools)}")
    return {name: tool for name, tool in tools.items() if name in chosen | {"submit"}}
