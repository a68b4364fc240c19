"""The choice between the simulator and Stripe's test mode, for an env or a regrade."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from typing import Any, Protocol, TypeVar

from stripe_gym.errors import InfraError, SetupError
from stripe_gym.host import runtime
from stripe_gym.real_stripe.connection import Connection
from stripe_gym.real_stripe.journal import clean_up_abandoned
from stripe_gym.real_stripe.link import StripeLink
from stripe_gym.real_stripe.mirror import Mirror
from stripe_gym.real_stripe.other_data import require_no_other_data
from stripe_gym.simulator import Account
from stripe_gym.simulator.script import recording
from stripe_gym.snapshot import BACKENDS, SIMULATOR, STRIPE, Snapshot

NO_FORKS = (
    'With backend="stripe" an episode cannot be saved or forked, because Stripe cannot copy '
    "an account."
)

_start: ContextVar[Account | None] = ContextVar("the task's account", default=None)


class _HasAccount(Protocol):
    account: Account


T = TypeVar("T", bound=_HasAccount)


class Backend:
    def __init__(self, name: object, shared_account: object = False) -> None:
        if name not in BACKENDS:
            raise ValueError(f"backend must be {SIMULATOR} or {STRIPE}, not {name!r}")
        if not isinstance(shared_account, bool):
            raise ValueError(f"shared_account must be True or False, not {shared_account!r}")
        if shared_account and name != STRIPE:
            raise ValueError(f"shared_account is only for the {STRIPE} backend.")
        self.name, self.is_stripe = str(name), name == STRIPE
        self._is_shared, self._is_ready = shared_account, False

    def admit(self, env_id: str, task: type[Any]) -> None:
        """Raises `ValueError` for a task that cannot run on it, and `SetupError` for a bad key."""
        if not self.is_stripe:
            return
        if not getattr(task, "runs_on_stripe", False):
            reason = getattr(task, "needs_simulator", "its task does not set runs_on_stripe")
            raise ValueError(f"{env_id} cannot run on Stripe's test mode: {reason}.")
        Connection()

    def get_ready(self) -> None:
        """Looks at the account, the first time. It raises `SetupError` if that holds other data."""
        if self.is_stripe and not self._is_ready:
            if not self._is_shared:
                with Connection() as connection:
                    how = "insist with shared_account=True or --shared-account"
                    require_no_other_data(connection, how)
            self._clean_up()
            self._is_ready = True

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """For a whole run. At its end, it cleans up after the workers that were cut off."""
        try:
            self.get_ready()
        except InfraError as error:
            raise SetupError(str(error)) from None
        try:
            yield
        finally:
            self._clean_up()

    def check_fork(self, snapshot: Snapshot) -> None:
        if self.is_stripe or snapshot.backend == STRIPE:
            raise ValueError(NO_FORKS)

    def make_task(self, make: Callable[[], T]) -> T:
        """For Stripe, its account keeps a script. A workbench puts any that has one on Stripe."""
        with recording() if self.is_stripe else nullcontext():
            task = make()
        if self.is_stripe and task.account.script is None:
            raise SetupError("To run on Stripe, a task must open its account in its constructor.")
        return task

    @contextmanager
    def grading(self, start: Account) -> Iterator[None]:
        """A workbench that a grader opens in the block uses this backend. `start` is the task's."""
        token = _start.set(start if self.is_stripe else None)
        try:
            with recording() if self.is_stripe else nullcontext():
                yield
        finally:
            _start.reset(token)

    def _clean_up(self) -> None:
        if self.is_stripe:
            with Connection() as connection:
                runtime.run(clean_up_abandoned(connection))


def link_if_wanted(account: Account) -> StripeLink | None:
    """None for an account that the simulator is to work on."""
    if (start := _start.get()) or account.script is not None:
        return StripeLink(account, start or account)
    if isinstance(account, Mirror):
        raise SetupError("This account is from an episode on Stripe. The simulator cannot run it.")
    return None


def stored_account(snapshot: Snapshot) -> Account:
    return (Mirror if snapshot.backend == STRIPE else Account).from_json(snapshot.account)
