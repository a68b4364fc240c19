"""What a run's requests have used, over all the commands that ran it, and the cap on that."""

import contextlib
import json
import logging
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ray
from ray.exceptions import RayError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from stripe_gym.agent import AgentFactory, PaidFactory
from stripe_gym.errors import SetupError
from stripe_gym.runs.folder import Json, RunError, RunFolder, write_whole

_COUNTS = ("prompt_tokens", "completion_tokens", "cached_tokens")
_FILE = "spending.jsonl"

_log = logging.getLogger(__name__)


class CapReached(SetupError):
    """The run has spent what it may. It resumes with a higher cap."""


@dataclass
class Spent:
    requests: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cached_tokens: int = 0
    cost_usd: float = 0.0
    unpriced: int = 0  # Requests that `cost_usd` leaves out.

    def add(self, usage: Json) -> None:
        self.requests += 1
        for name in _COUNTS:
            setattr(self, name, getattr(self, name) + usage.get(name, 0))
        self.cost_usd += usage.get("cost_usd", 0)
        self.unpriced += "cost_usd" not in usage


def check_cap(cap: float | None, agent: AgentFactory) -> None:
    """Refuses a cap that could not be kept."""
    if cap is None:
        return
    if isinstance(cap, bool) or not isinstance(cap, int | float) or not 0 < cap < math.inf:
        raise ValueError(f"max_cost must be a number of dollars above 0, not {cap!r}")
    if not isinstance(agent, PaidFactory):
        raise ValueError("Only a model takes max_cost: another agent's spending is not known.")
    if agent.cost({"prompt_tokens": 1, "completion_tokens": 1}) is None:
        raise ValueError(
            "No price is known for this model at this address, so max_cost could not be kept. "
            "Give its prices for a million tokens, as in --prices input=2,output=10,cached=0.2"
        )


class Ledger:
    """A meter that keeps each request in `spending.jsonl`, whatever becomes of its episode."""

    def __init__(
        self,
        folder: RunFolder,
        agent: PaidFactory,
        cap: float | None,
        on_change: Callable[[Spent], None],
        beside: Sequence[RunFolder] = (),
    ) -> None:
        """The runs `beside` this one count towards its cap."""
        self.agent = agent
        self._path = folder.path / _FILE
        self._cap = cap
        self._on_change = on_change
        self._spent = Spent()
        earlier = _requests_of(folder)
        for usage in (*earlier, *(each for other in beside for each in _requests_of(other))):
            if "cost_usd" not in usage and (cost := agent.cost(usage)) is not None:
                usage["cost_usd"] = cost  # The prices were not known then.
            self._spent.add(usage)
        write_whole(self._path, "".join(map(_line, earlier)).encode())
        if cap is not None and self._spent.unpriced:
            _log.warning(
                "The cap leaves out %d earlier requests, whose tokens the server did not count.",
                self._spent.unpriced,
            )
        on_change(self._spent)

    @property
    def left(self) -> float:
        return math.inf if self._cap is None else self._cap - self._spent.cost_usd

    def permit(self) -> None:
        if self.left <= 0:
            raise self.cap_reached()

    def add(self, *usages: Json) -> None:
        with self._path.open("a") as file:
            file.writelines(map(_line, usages))
        for usage in usages:
            self._spent.add(usage)
        self._on_change(self._spent)
        if self._cap is not None and any("cost_usd" not in usage for usage in usages):
            raise SetupError("The server did not count a reply's tokens, so no cap can be kept.")

    def cap_reached(self) -> CapReached:
        return CapReached(
            f"The run has spent {dollars(self._spent.cost_usd)}, and its cap is "
            f"{dollars(self._cap or 0)}. Episodes that were cut short are not scored."
        )


class SharedMeter:
    """One sum for all of Ray's workers to draw on. They get `remote`, and the ledger stays here."""

    def __init__(self, ledger: Ledger, actor_options: Mapping[str, Any] | None) -> None:
        runtime_env = (actor_options or {}).get("runtime_env")
        counter: Any = ray.remote(_Counter)
        self._ledger = ledger
        # Another node may lack the package, or be taken away.
        here = NodeAffinitySchedulingStrategy(ray.get_runtime_context().get_node_id(), soft=True)
        placed = counter.options(num_cpus=0, runtime_env=runtime_env, scheduling_strategy=here)
        self._actor = placed.remote(ledger.left)
        self.remote = _RemoteMeter(self._actor)

    def collect(self) -> None:
        if usages := _answer(self._actor.collect.remote()):
            self._ledger.add(*usages)

    def close(self) -> None:
        try:
            with contextlib.suppress(SetupError):  # What ended the run matters more.
                self.collect()
        finally:
            ray.kill(self._actor)


@dataclass(frozen=True)
class _RemoteMeter:
    actor: Any

    def permit(self) -> None:
        if not _answer(self.actor.has_funds.remote()):
            raise CapReached

    def add(self, usage: Json) -> None:
        _answer(self.actor.add.remote(usage))


def _answer(reference: Any) -> Any:
    try:
        return ray.get(reference)
    except RayError as error:
        raise SetupError(f"The Ray actor that counts spending was lost: {error}") from None


class _Counter:
    def __init__(self, left: float) -> None:
        self._left = left
        self._uncollected: list[Json] = []

    def has_funds(self) -> bool:
        return self._left > 0

    def add(self, usage: Json) -> None:
        self._uncollected.append(usage)
        if self._left < math.inf:  # Under a cap, an unknown cost may be all that is left.
            self._left -= usage.get("cost_usd", self._left)

    def collect(self) -> list[Json]:
        usages, self._uncollected = self._uncollected, []
        return usages


def dollars(amount: float) -> str:
    return f"${amount:.2g}" if 0.0001 <= amount < 0.01 else f"${amount:,.2f}"


def spent_by(folder: RunFolder) -> Spent:
    """What its ledger holds so far. An agent that is no model has none."""
    spent, path = Spent(), folder.path / _FILE
    for usage in _stored(path) if path.exists() else ():
        spent.add(usage)
    return spent


def _requests_of(folder: RunFolder) -> list[Json]:
    path = folder.path / _FILE
    return list(_stored(path) if path.exists() else _in_trajectories(folder))


def _stored(path: Path) -> Iterator[Json]:
    lines = path.read_text("utf-8-sig", errors="replace").splitlines(keepends=True)
    for number, line in enumerate(lines, 1):
        try:
            if line.strip():
                yield _checked(json.loads(line))
        except (ValueError, RecursionError) as error:
            if line.endswith("\n"):  # Else a crash cut it short.
                raise RunError(f"{path}, line {number}, is damaged: {error}") from error


def _in_trajectories(folder: RunFolder) -> Iterator[Json]:
    for result in folder.results():
        steps = (folder.trajectory(result) or {}).get("steps", ())
        yield from (step["metrics"] for step in steps if "metrics" in step)


def _checked(usage: object) -> Json:
    if not isinstance(usage, dict) or not isinstance(usage.get("extra", {}), dict):
        raise ValueError("it is not a request's usage")
    for name in (*_COUNTS, "cost_usd"):
        amount = usage.get(name, 0)
        if not isinstance(amount, int | float) or not 0 <= amount < math.inf:
            raise ValueError(f"{name} is {amount!r}")
    return usage


def _line(usage: Json) -> str:
    return json.dumps(usage) + "\n"
