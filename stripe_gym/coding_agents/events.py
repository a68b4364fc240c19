"""What the I/O thread tells the thread that plays the episode."""

from concurrent.futures import Future
from dataclasses import dataclass, field

from stripe_gym.coding_agents.model_server import Answer
from stripe_gym.mcp.served_episode import Reply
from stripe_gym.runs.folder import Json
from stripe_gym.task import Action


@dataclass(frozen=True)
class ToolCalled:
    """One of the env's tools."""

    action: Action
    reply: Future[Reply] = field(default_factory=Future)


@dataclass(frozen=True)
class Requested:
    """The request goes to the model once `done` is set."""

    body: Json
    left_out: list[str]
    done: Future[None] = field(default_factory=Future)


@dataclass(frozen=True)
class Answered:
    """The answer goes to the program once `done` is set."""

    body: Json
    answer: Answer
    done: Future[None] = field(default_factory=Future)


@dataclass(frozen=True)
class TurnedDown:
    """The proxy did not pass a request on."""

    reason: str


@dataclass(frozen=True)
class Exited:
    """The program has ended, or its sandbox has."""


Event = ToolCalled | Requested | Answered | TurnedDown | Exited | Exception
