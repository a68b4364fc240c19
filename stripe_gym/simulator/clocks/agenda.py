"""Work that falls due with time: renewals, the draft hour, retries, trial ends, phases.

An object has at most one appointment, on its test clock's timeline or on the account's:

    @when_due("invoice")
    def _advance(account: Account, invoice: Json) -> None: ...

    wake_at(account, invoice, time_of(account, invoice) + HOUR)

`account.catch_up()`, with which every request begins, runs what is due on the account's.
"""

import logging
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial

from stripe_gym.simulator.account import Account
from stripe_gym.simulator.api.errors import ApiError
from stripe_gym.simulator.budget import Exhausted, has_done_enough
from stripe_gym.simulator.domains import timekeeper
from stripe_gym.simulator.store import Json

logger = logging.getLogger(__name__)

Worker = Callable[[Account, Json], None]

_MAX_REPEATS = 100
_NEVER = 2**62
_REFUSED = "agenda.refused"
_WORKERS: dict[str, Worker] = {}


def when_due(kind: str) -> Callable[[Worker], Worker]:
    """Registers what happens to an object of this kind at its appointment."""

    def register(worker: Worker) -> Worker:
        _WORKERS[kind] = worker
        return worker

    return register


def wake_at(account: Account, obj: Json, time: int | None) -> None:
    """Sets the object's appointment, or with None removes it."""
    timeline, entry_id = _timeline(obj.get("test_clock")), f"due_{obj['id']}"
    current = account.get(entry_id, timeline)
    due = _NEVER if time is None else time
    if due != (current["created"] if current else _NEVER):
        # The store sorts by `created`, which makes its table the queue.
        entry = {"id": entry_id, "object": timeline, "created": due, "kind": obj["object"]}
        account.add(entry, listed=False)


def move_appointment(account: Account, before: Json, after: Json) -> None:
    """Follows an object onto another timeline."""
    if entry := account.get(f"due_{before['id']}", _timeline(before["test_clock"])):
        wake_at(account, before, None)
        wake_at(account, after, entry["created"])


def next_job(account: Account, clock_id: str | None, until: int) -> Json | None:
    """The earliest appointment up to `until`. Its time is in `created`."""
    return account.oldest(_timeline(clock_id), until)


def due_jobs(account: Account, clock_id: str | None, until: int) -> Iterator[Json]:
    """Each appointment up to `until`, in order. The caller runs one before it takes the next."""
    time, repeats = None, Counter[str]()
    while job := next_job(account, clock_id, until):
        if job["created"] != time:
            time, repeats = job["created"], Counter()
        repeats[job["id"]] += 1
        if repeats[job["id"]] > _MAX_REPEATS:
            raise RuntimeError(f"{job['id']} falls due again and again at {time}.")
        yield job


def run_job(account: Account, job: Json) -> None:
    """A job that finds no room stays due. One that is refused goes to `refused_work`."""
    done = {**job, "created": _NEVER}
    with account.due_work(), account.transaction():
        account.add(done, listed=False)
        obj = account.find(job["kind"], job["id"].removeprefix("due_"))
        if obj is None:
            return
        try:
            with account.transaction():
                _WORKERS[job["kind"]](account, obj)
                account.flush_events()
        except ApiError as error:
            logger.warning("The work due on %s was refused: %s", obj["id"], error.message)
            refusal = {"id": job["id"], "object": _REFUSED, "created": job["created"]}
            account.add(refusal | {"reason": error.message}, listed=False)


def refused_work(account: Account) -> dict[str, str]:
    """By an object's id, why work that fell due on it could not be done."""
    refusals = account.all(_REFUSED, unlisted=True)
    return {one["id"].removeprefix("due_"): one["reason"] for one in refusals}


@timekeeper
def run_due_work(platform: Account) -> None:
    for account in platform.family(partial(platform.has_one_by, platform.now, _timeline(None))):
        _run_own_jobs(account)
        platform.flush_events()


def _run_own_jobs(account: Account) -> None:
    """Does what fell due up to `account.now`, in order, each job at its own time."""
    now = account.now
    try:
        for job in due_jobs(account, None, now):
            if has_done_enough():
                raise Exhausted(
                    "more work has fallen due than one request can do. "
                    "Part of it is done: send the request again"
                )
            account.now = job["created"]
            run_job(account, job)
    finally:
        account.now = now


def _timeline(clock_id: str | None) -> str:
    return f"agenda.{clock_id or 'account'}"
