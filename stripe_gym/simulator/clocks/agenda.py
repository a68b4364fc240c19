"""Work that falls due with time: renewals, the draft hour, retries, trial ends, phases.

An object has at most one appointment, on its test clock's timeline or on the account's:

    @when_due("invoice")
    def _advance(account: Account, invoice: Json) -> None: ...

    wake_at(account, invoice, time_of(account, invoice) + HOUR)

`account.catch_up()`, with which every request begins, runs what is due on the account's.
"""

import logging
from collections.abc import Callable

from stripe_gym.simulator.account import Account
from stripe_gym.simulator.api.errors import ApiError
from stripe_gym.simulator.domains import timekeeper
from stripe_gym.simulator.store import Json

logger = logging.getLogger(__name__)

Worker = Callable[[Account, Json], None]

MAX_JOBS_AT_ONCE = 2_000
_NEVER = 2**62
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


def run_job(account: Account, job: Json) -> None:
    """Work that cannot be done, as in a full account, is undone and dropped."""
    account.add({**job, "created": _NEVER}, listed=False)
    obj = account.find(job["kind"], job["id"].removeprefix("due_"))
    if obj is not None:
        try:
            with account.transaction():
                _WORKERS[job["kind"]](account, obj)
                account.flush_events()
        except ApiError as error:
            logger.warning("Dropped the work due on %s: %s", obj["id"], error.message)


@timekeeper
def run_due_work(account: Account) -> None:
    """Does what fell due up to `account.now`, in order, each job at its own time.

    It is cheap when nothing is due. Jobs beyond `MAX_JOBS_AT_ONCE` wait for the next call.
    """
    now = account.now
    try:
        for _ in range(MAX_JOBS_AT_ONCE):
            job = next_job(account, None, now)
            if job is None:
                return
            account.now = job["created"]
            run_job(account, job)
    finally:
        account.now = now


def _timeline(clock_id: str | None) -> str:
    return f"agenda.{clock_id or 'account'}"
