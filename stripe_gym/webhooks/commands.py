"""What the sandbox's `stripe` command does. It is done here, so that no key has to go there."""

import asyncio
import contextlib
import hashlib
import json
import socket
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from functools import partial
from urllib.parse import quote

from stripe_gym.sandbox import Sandbox
from stripe_gym.sandbox.guest.link import Streams
from stripe_gym.simulator import Account, turns
from stripe_gym.simulator.api.auth import masked, unknown_key
from stripe_gym.simulator.api.errors import ApiError
from stripe_gym.simulator.api.schema import api_version
from stripe_gym.simulator.events.delivery import Delivery, resend
from stripe_gym.simulator.events.endpoints import add_listener
from stripe_gym.simulator.events.outbox import ENDPOINT
from stripe_gym.webhooks.console import Console
from stripe_gym.webhooks.listening import read_listening
from stripe_gym.webhooks.triggers import TRIGGERS, Api
from stripe_gym.webhooks.webhook_sender import Outcome, WebhookSender

Arguments = dict[str, str]


def listening_secret(account: Account) -> str:
    """What `stripe listen` signs with, on this account and on its copies."""
    return "whsec_" + hashlib.sha256(f"listen {account.secret_key}".encode()).hexdigest()


async def _refuse_staging(console: Console, arguments: Arguments) -> int:
    raise ApiError("staging: there is no staging environment here.")


class StripeCommands:
    def __init__(self, account: Account, sandbox: Sandbox, sender: WebhookSender) -> None:
        self._account = account
        self._sandbox = sandbox
        self._sender = sender
        self._running: set[asyncio.Task[None]] = set()
        # The `staging` command comes the same way. This serves it, and returns its exit status.
        self.staging: Callable[[Console, Arguments], Awaitable[int]] = _refuse_staging

    async def dial(self) -> Streams:
        ours, theirs = socket.socketpair()
        streams = await asyncio.open_connection(sock=ours)
        command = asyncio.create_task(turns.waiting(self._serve(streams)))
        self._running.add(command)
        command.add_done_callback(self._running.discard)
        return await asyncio.open_connection(sock=theirs)

    async def stop(self) -> None:
        for command in self._running:
            command.cancel()
        await asyncio.gather(*self._running, return_exceptions=True)

    async def _serve(self, streams: Streams) -> None:
        console = Console(streams, self._sandbox.limits.webhook_seconds)
        commands = {"listen": self._listen, "events": self._resend, "trigger": self._trigger}
        unreadable = contextlib.suppress(OSError, ValueError, KeyError, RecursionError)
        with contextlib.closing(streams[1]), unreadable:
            try:
                arguments = await console.arguments()
                if arguments["command"] == "staging":
                    console.exit(await self.staging(console, arguments))
                else:
                    key = arguments.get("api_key") or self._account.secret_key
                    await commands[arguments["command"]](console, key, arguments)
                    console.exit(0)
            except ApiError as error:
                console.print(error.message, "stderr")
                console.exit(1)
            self._sender.wake()
            await console.until_closed()  # To close with receipts unread would lose output.

    async def _listen(self, console: Console, key: str, arguments: Arguments) -> None:
        account, secret = self._account, listening_secret(self._account)
        names_none = arguments.get("events", "*") == "*" and "all_thin" not in arguments
        if names_none and not account.listen_needs_events:
            arguments = arguments | {"events": "", "all_snapshot": "yes"}
        listening = read_listening(arguments)
        if key not in (account.secret_key, account.publishable_key, *account.restricted_keys):
            raise unknown_key(key)
        if key != account.secret_key and "event" not in account.restricted_keys.get(key, {}):
            raise ApiError(f"The provided key '{masked(key)}' cannot read events.")
        if "print_secret" in arguments:
            console.print(secret)
            return
        version = api_version() if "latest" in arguments else account.default_version
        endpoint = add_listener(account, listening.events, listening.urls, version, secret)
        self._sender.relays[endpoint["id"]] = partial(self._forward, console)
        try:
            for warning in listening.warnings:
                console.print(warning, "stderr")
            console.print(
                f"Ready! You are using Stripe API Version [{version}]. "
                f"Your webhook signing secret is {secret} (^C to quit)",
                "stderr",
            )
            await console.until_closed()
        finally:
            del self._sender.relays[endpoint["id"]]
            account.delete(endpoint)

    async def _forward(self, console: Console, delivery: Delivery) -> Outcome:
        origin = "connect " if delivery.owner else ""
        console.print(f"{self._time()}   --> {origin}{delivery.event_type} [{delivery.event_id}]")
        if not await console.flush():
            return Outcome(None, "the command has stopped")
        if not delivery.url:
            return Outcome(200)
        outcome = await self._sender.post(delivery)
        if outcome.status is None:
            line = f'          [ERROR] Failed to POST: Post "{delivery.url}": {outcome.failure}'
        else:
            line = f"<--  [{outcome.status}] POST {delivery.url} [{delivery.event_id}]"
        console.print(f"{self._time()}  {line}")
        await console.flush()
        return outcome

    async def _resend(self, console: Console, key: str, arguments: Arguments) -> None:
        await turns.run(self._account.catch_up)  # It can take long.
        api, path = Api(self._account, key), f"events/{quote(arguments['event'], safe='')}"
        if "webhook_endpoint" in arguments:
            event = api.post(f"{path}/retry", webhook_endpoint=arguments["webhook_endpoint"])
        else:
            event = api.send("GET", path)
            listeners = [self._account.find(ENDPOINT, one) for one in self._sender.relays]
            wanted = {"*", event["type"]}
            takers = [one for one in listeners if one and wanted & set(one["enabled_events"])]
            for endpoint in takers:
                resend(self._account, event["id"], endpoint["id"])
            if not takers:
                console.print("No running `stripe listen` takes this event.", "stderr")
        console.print(json.dumps(event, indent=2))

    async def _trigger(self, console: Console, key: str, arguments: Arguments) -> None:
        if arguments.get("event") not in TRIGGERS:
            raise ApiError("These events can be triggered:\n  " + "\n  ".join(sorted(TRIGGERS)))
        await turns.run(partial(TRIGGERS[arguments["event"]], Api(self._account, key)))
        console.print("Trigger succeeded!")

    def _time(self) -> str:
        return f"{datetime.fromtimestamp(self._sandbox.now, UTC):%Y-%m-%d %H:%M:%S}"
