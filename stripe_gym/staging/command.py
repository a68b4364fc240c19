"""What the sandbox's `staging` command does. It lives on the I/O thread."""

import asyncio
import json
import logging
import time
from argparse import Namespace
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from datetime import UTC, datetime
from functools import partial

from stripe_gym.sandbox import Sandbox
from stripe_gym.simulator import Account, turns
from stripe_gym.simulator.api.errors import ApiError
from stripe_gym.simulator.events.delivery import Delivery, next_due
from stripe_gym.simulator.store import Json
from stripe_gym.staging import outside_world
from stripe_gym.staging.app_webhooks import AppWebhooks
from stripe_gym.staging.arguments import DAY, HELP, read_arguments, spell
from stripe_gym.staging.trouble import Trouble
from stripe_gym.text import clip, valid_text
from stripe_gym.webhooks.console import Console
from stripe_gym.webhooks.webhook_sender import Outcome, WebhookSender

MAX_DAYS_WAITED = 3650  # In an episode.
SENDING_SECONDS = 50  # Under a command's usual time limit.
_MOST_FAILURES_SHOWN = 5

_log = logging.getLogger(__name__)


class Staging:
    def __init__(
        self,
        account: Account,
        sandbox: Sandbox,
        sender: WebhookSender,
        advance: Callable[[int], Awaitable[None]],
        jobs: Sequence[str],
        stored: Json,
    ) -> None:
        """`advance` moves both clocks. `stored` is empty, or what `to_json` gave."""
        self.trouble = Trouble(account, sandbox, jobs)
        self._account, self._sandbox, self._sender = account, sandbox, sender
        self._advance = advance
        self._webhooks = AppWebhooks(account, stored)
        self._waited: int = stored.get("waited", 0)
        # Since they were last told of.
        self._accepted, self._failed = 0, Counter[str]()
        sender.before_each, sender.after_each = self._webhooks.collect, self._note

    def to_json(self) -> Json:
        return self._webhooks.to_json() | {"waited": self._waited}

    async def serve(self, console: Console, arguments: dict[str, str]) -> int:
        """The exit status. A command that is killed stops here too."""
        argv = json.loads(arguments["argv"])
        if not isinstance(argv, list) or any(type(word) is not str for word in argv):
            raise ValueError("The arguments must be a list of strings.")
        work = asyncio.create_task(turns.waiting(self._answer(console, argv)))
        closed = asyncio.create_task(console.until_closed())
        try:
            await asyncio.wait([work, closed], return_when=asyncio.FIRST_COMPLETED)
            return work.result() if work.done() else 1
        finally:
            work.cancel()
            closed.cancel()
            await asyncio.gather(work, closed, return_exceptions=True)

    async def _answer(self, console: Console, argv: list[str]) -> int:
        try:
            given = read_arguments(list(map(valid_text, argv)))
            console.print(await self._run(given) if given else HELP)
            return 0
        except (ValueError, ApiError) as error:
            reason = error.message if isinstance(error, ApiError) else str(error)
        except Exception:
            _log.exception("The staging command failed")
            reason = "This failed, through no fault of yours."
        console.print(f"staging: {clip(reason, 1000)}", "stderr")
        return 1

    async def _run(self, given: Namespace) -> str:
        trouble, webhooks = self.trouble, self._webhooks
        if given.command.startswith("webhooks"):
            await turns.run(self._account.catch_up)
        match given.command:
            case "wait":
                return await self._wait(given.duration)
            case "kill":
                return await trouble.kill()
            case "fail":
                return await turns.run(partial(trouble.fail, given))
            case "caught":
                return await trouble.caught()
            case "release":
                return f"Calls released: {trouble.release()}"
            case "mend":
                trouble.mend()
                return "Mended."
            case "status":
                return self._status()
            case "webhooks subscribe":
                return webhooks.subscribe(given.types)
            case "webhooks hold":
                return webhooks.hold()
            case "webhooks list":
                return webhooks.listing()
            case "webhooks drop":
                return webhooks.drop(given.events)
            case "webhooks resend" if given.signature:
                forged = webhooks.forgery(given.event, given.signature, self._sandbox.now)
                return f"{forged.event_type}: {_said(await self._sender.post(forged))}"
            case "webhooks resend":
                webhooks.resend(given.event)
            case "webhooks release":
                webhooks.release(given.events, given.reverse, given.twice)
            case "webhooks flush":
                pass
            case _:
                return await turns.run(partial(outside_world.act, self._account, given))
        await self._flush(time.monotonic() + SENDING_SECONDS)
        return "\n".join(self._report()) or "No webhooks were due."

    async def _wait(self, seconds: int) -> str:
        """It stops each day and at each retry, so that webhooks come near their time."""
        if self._waited + seconds > MAX_DAYS_WAITED * DAY:
            raise ValueError(f"An episode can wait {MAX_DAYS_WAITED} days in all.")
        account, deadline = self._account, time.monotonic() + SENDING_SECONDS
        while True:
            await turns.run(account.catch_up)
            await self._flush(
                deadline, f" {spell(seconds)} of the wait is left." if seconds else ""
            )
            if not seconds:
                return "\n".join([self._time(), *self._report()])
            due = next_due(account)
            step = min(seconds, DAY, DAY if due is None else max(due - account.now, 1))
            seconds, self._waited = seconds - step, self._waited + step
            await self._advance(step)

    async def _flush(self, deadline: float, remark: str = "") -> None:
        while time.monotonic() < deadline:
            self._sender.renew()
            if await self._sender.settle(deadline - time.monotonic()):
                return
            await asyncio.sleep(0)  # A sender that has been stopped answers without waiting.
        raise ValueError(f"Webhooks are still being sent after {SENDING_SECONDS} s.{remark}")

    def _note(self, delivery: Delivery, outcome: Outcome) -> None:
        if outcome.status is not None and 200 <= outcome.status < 300:
            self._accepted += 1
        else:
            self._failed[f"{delivery.event_type}: {_said(outcome)}"] += 1

    def _report(self) -> list[str]:
        accepted, failed, held = self._accepted, self._failed, len(self._webhooks.held)
        self._accepted, self._failed = 0, Counter()
        counts = {"accepted": accepted, "failed": failed.total(), "held": held}
        total = ", ".join(f"{count} {name}" for name, count in counts.items() if count)
        failures = [f"  {n} x {what}" for what, n in failed.most_common(_MOST_FAILURES_SHOWN)]
        return [f"Webhooks: {total}", *failures] if total else []

    def _status(self) -> str:
        self._webhooks.collect()
        lines = [self._time(), *self.trouble.status()]
        if self._webhooks.is_holding:
            lines.append(f"Holding webhooks: {len(self._webhooks.held)}")
        if waiting := len(self._account.outbox.pending):
            lines.append(f"Webhooks to send or retry: {waiting}")
        return "\n".join(lines)

    def _time(self) -> str:
        return f"{datetime.fromtimestamp(self._account.now, UTC):%Y-%m-%d %H:%M:%S} UTC"


def _said(outcome: Outcome) -> str:
    return str(outcome.status or outcome.failure)
