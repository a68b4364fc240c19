"""The months that a company's starting code has served. They are played once, and then cached."""

import hashlib
import json
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from threading import Lock
from typing import NamedTuple

from rich.console import Console

import stripe_gym
from stripe_gym.envs.products.grader import grader_for
from stripe_gym.envs.products.installation import DATABASE, Installation
from stripe_gym.envs.products.live.books import Amounts, Books
from stripe_gym.envs.products.live.system import Live, session
from stripe_gym.envs.products.live.traffic import Complaint, Month, Plan
from stripe_gym.envs.products.schemas import MAKE_DATABASE
from stripe_gym.errors import InfraError
from stripe_gym.host.cache import built_once
from stripe_gym.simulator.limits import Limits
from stripe_gym.snapshot import Snapshot, pack

_ROOM = Limits(objects=200_000, stored_bytes=256 << 20)
_MOST_IN_MEMORY = 2


class History(NamedTuple):
    live: Live
    last_month: Month
    dues_before: Amounts  # At the start of the last month.


_loaded: dict[Path, History] = {}
_loading = Lock()


def history_of(installation: Installation, plans: Sequence[Plan]) -> History:
    """A month for each plan. Apps draw their own references, so two builds differ in those."""
    inputs = json.dumps(
        [installation.start, plans, _source(installation.product.folder)], default=sorted
    )
    name = f"history-{hashlib.sha256(inputs.encode()).hexdigest()[:16]}"
    folder = built_once(name, partial(_build, installation, plans))
    with _loading:
        history = _loaded[folder] = _loaded.pop(folder) if folder in _loaded else _read(folder)
        if len(_loaded) > _MOST_IN_MEMORY:
            del _loaded[next(iter(_loaded))]
    return history


def forget_loaded() -> None:
    """The next reset reads its history from the disk."""
    _loaded.clear()


def played(installation: Installation, plans: Sequence[Plan]) -> History:
    live, workspace = _opening(installation), pack(installation.start)
    console = Console(stderr=True, highlight=False)
    for number, plan in enumerate(plans, 1):
        console.print(f"Playing a company's history, once: month {number} of {len(plans)}")
        before = live.books.dues
        with session(installation, live, workspace) as running:
            if problem := running.start():
                raise InfraError(f"The starting code cannot be deployed: {problem}")
            month, live = running.play_month(plan), running.save()
    return History(live, month, before)


def _opening(installation: Installation) -> Live:
    """The old records. Whatever their people have paid so far is right."""
    past, workspace = installation.past("production", in_use=True), pack(installation.start)
    past.account.limits = _ROOM
    with grader_for(installation, Snapshot(installation.instance, "", workspace, 0)).opened() as g:
        is_made = g.trial.run(MAKE_DATABASE, 120).ok and g.trial.run_sqlite(DATABASE, past.sql)
        if not is_made or not (var := g.trial.take_folder("var")):
            raise InfraError("The starting code's database could not be made.")
    empty = Live(past.account, var, Books(dict(past.records.facts)).to_bytes())
    with session(installation, empty, workspace) as running:
        running.install()
        running.books.owed = running.dues()
        return running.save()


def _build(installation: Installation, plans: Sequence[Plan], folder: Path) -> None:
    live, month, before = played(installation, plans)
    ending = json.dumps([month.complaints, month.habits, before], default=sorted).encode()
    for name, part in (live.parts | {"ending.json": ending}).items():
        (folder / name).write_bytes(part)


def _read(folder: Path) -> History:
    parts = {path.name: path.read_bytes() for path in folder.iterdir()}
    complaints, habits, before = json.loads(parts["ending.json"])
    month = Month([Complaint(*each) for each in complaints], {k: set(v) for k, v in habits.items()})
    return History(Live.from_parts(parts), month, before)


@cache
def _source(product: Path) -> str:
    """A digest of the code that plays a history, the app's aside."""
    root = Path(stripe_gym.__file__).parent
    folders = (root / "simulator", root / "grading", Path(__file__).parent, product)
    files = [each for folder in folders for each in sorted(folder.rglob("*"))]
    files += sorted(product.parent.glob("*.py"))
    own = (f for f in files if f.suffix in (".py", ".toml") and product / "app" not in f.parents)
    return hashlib.sha256(b"".join(each.read_bytes() for each in own)).hexdigest()
