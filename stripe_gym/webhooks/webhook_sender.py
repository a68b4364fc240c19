"""Takes an account's due webhooks to a sandbox's localhost. It lives on the I/O thread."""

import asyncio
import contextlib
import logging
from collections.abc import Awaitable, Callable
from typing import NamedTuple

from yarl import URL

from stripe_gym.sandbox import LOCAL_HOSTS, Sandbox
from stripe_gym.sandbox.guest.link import LinkError
from stripe_gym.simulator import Account, turns
from stripe_gym.simulator.api.errors import ApiError
from stripe_gym.simulator.events.delivery import Delivery, next_due, report, take_due
from stripe_gym.simulator.events.outbox import ENDPOINT

_log = logging.getLogger(__name__)


class Outcome(NamedTuple):
    status: int | None
    failure: str = ""  # Why there is no status.


class WebhookSender:
    """Deliveries go one at a time, so that their order is the outbox's and not the scheduler's."""

    def __init__(self, account: Account, sandbox: Sandbox) -> None:
        self._account = account
        self._sandbox = sandbox
        self._allowance = sandbox.limits.webhooks_per_step
        self._round: asyncio.Task[None] | None = None
        self._is_stopped = False
        # By endpoint id, what takes its deliveries in place of `post`.
        self.relays: dict[str, Callable[[Delivery], Awaitable[Outcome]]] = {}
        self.before_each: Callable[[], None] | None = None  # It may take some out of the outbox.
        self.after_each: Callable[[Delivery, Outcome], None] = lambda delivery, outcome: None

    def renew(self) -> None:
        """Allows a step's deliveries. Without a limit, a handler could feed itself for ever."""
        self._allowance = 0 if self._is_stopped else self._sandbox.limits.webhooks_per_step
        self.wake()

    def wake(self) -> None:
        """Starts to send what is due, and returns at once."""
        if self._round is None and self._allowance and self._account.has(ENDPOINT):
            self._round = asyncio.create_task(turns.waiting(self._deliver_all()))

    async def settle(self, seconds: float | None = None) -> bool:
        """Waits, for a limited time, until all that is due has been tried. False if it has not."""
        self.wake()
        if self._round:
            seconds = self._sandbox.limits.settle_seconds if seconds is None else seconds
            await asyncio.wait([self._round], timeout=seconds)
        due = next_due(self._account)
        return self._round is None and (due is None or due > self._account.now)

    async def stop(self) -> None:
        self._allowance, self._is_stopped = 0, True
        if self._round:
            self._round.cancel()
            await asyncio.wait([self._round])

    async def post(self, delivery: Delivery) -> Outcome:
        """The sandbox's first process makes the connection, and is told only a port."""
        try:
            url = URL(delivery.url)
            if url.scheme != "http" or url.raw_host not in LOCAL_HOSTS:
                return Outcome(None, "only http://localhost can be reached from here")
            port, request = url.port, _request(url, delivery)
        except ValueError:
            return Outcome(None, "invalid URL")
        try:
            # The sandbox keeps the deadline. A broken one is for the next command to report.
            fields, _ = await self._sandbox.link.call("post", request, port=port)
        except LinkError as error:
            return Outcome(None, str(error))
        return Outcome(fields["status"], fields["reason"])

    def _next_delivery(self) -> Delivery | None:
        if self.before_each:
            with contextlib.suppress(ApiError):  # Every request reports it.
                self._account.catch_up()
            self.before_each()
        # Signed by the receiver's clock, which runs on while the account's stands still.
        return take_due(self._account, self._sandbox.now)

    async def _deliver_all(self) -> None:
        try:
            while self._allowance and (delivery := await turns.run(self._next_delivery)):
                self._allowance -= 1
                outcome = await self.relays.get(delivery.endpoint_id, self.post)(delivery)
                report(self._account, delivery, outcome.status)
                self.after_each(delivery, outcome)
                await asyncio.sleep(0)  # A refused URL never waits, and requests need their turn.
        except Exception:
            _log.exception("The simulator failed while sending webhooks")
        finally:
            self._round = None


def _request(url: URL, delivery: Delivery) -> bytes:
    headers = {
        "Host": url.raw_authority.rpartition("@")[2],
        **delivery.headers,
        "Content-Length": len(delivery.body),
        "Connection": "close",
    }
    lines = [f"POST {url.raw_path_qs} HTTP/1.1", *(f"{k}: {v}" for k, v in headers.items())]
    return "\r\n".join([*lines, "", ""]).encode() + delivery.body
