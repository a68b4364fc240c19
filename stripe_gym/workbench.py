"""A sandbox joined to an account: its API, its clock and its webhooks.

An episode has one. A grader can make its own, on a copy of the account:

    with closing(Workbench(account)) as bench:
        bench.sandbox.shell(START_THE_APP, 60)
        runtime.call(lambda: pay(account))  # The account belongs to the I/O thread.
        bench.settle(within=600)
"""

from collections.abc import Awaitable, Callable, Mapping, Sequence

from stripe_gym.gateway import Gateway
from stripe_gym.host import runtime
from stripe_gym.real_stripe.backend import link_if_wanted
from stripe_gym.sandbox import LIMITS, NO_PACKAGES, Limits, Packages, Sandbox, agent_program
from stripe_gym.sandbox.backends import FirstProcess
from stripe_gym.sandbox.guest.link import APP_CALL_PORT, COMMAND_PORT, Streams
from stripe_gym.sandbox.sandbox import App
from stripe_gym.simulator import Account, turns
from stripe_gym.simulator.events.delivery import next_due
from stripe_gym.simulator.events.outbox import ENDPOINT
from stripe_gym.simulator.messages import Site
from stripe_gym.simulator.store import Json
from stripe_gym.staging.command import Staging
from stripe_gym.webhooks.commands import StripeCommands
from stripe_gym.webhooks.webhook_sender import WebhookSender


class Workbench:
    def __init__(
        self,
        account: Account,
        private_accounts: Sequence[Account] = (),
        sites: Mapping[str, Site] | None = None,
        limits: Limits = LIMITS,
        started: FirstProcess | None = None,
        app: App | None = None,
        packages: Packages = NO_PACKAGES,
    ) -> None:
        self.account = account
        self.stripe_link = link = link_if_wanted(account)  # None on the simulator.
        try:
            self.sandbox = Sandbox(self._dial, limits, account.now, started, app, packages)
        except BaseException:
            self._close_link()
            raise
        if link:
            link.on_wait = self.sandbox.postpone_deadlines
        self.sender = WebhookSender(account, self.sandbox)
        self._commands = StripeCommands(account, self.sandbox, self.sender)
        self.gateway = Gateway(account, private_accounts, sites or {}, self.sender.wake)
        self._settled, self._waits = True, 0
        self.staging: Staging | None = None
        self.dial_for_agent: Callable[[], Awaitable[Streams]] | None = None

    def open_staging(self, jobs: Sequence[str], stored: Json) -> None:
        """Lets the sandbox's `staging` command work. A grader's sandbox must never have that."""
        parts = self.account, self.sandbox, self.sender
        self.staging = Staging(*parts, self._advance, jobs, stored)
        self._commands.staging = self.staging.serve
        self.gateway.interceptor = self.staging.trouble.carry

    def start_over(self, account: Account) -> None:
        """Its account becomes a copy of this one, clock and all."""
        if self.staging:
            runtime.call(self.staging.trouble.stop)
        runtime.call(lambda: self.account.restore(account))
        self.advance(0)

    def advance(self, seconds: int) -> None:
        """Begins a step: moves both clocks on, and sends the webhooks that this makes due."""
        runtime.run(self._advance(seconds))
        if self._settled:  # A backlog that has already been waited for goes on by itself.
            self.settle()

    @property
    def is_quiet(self) -> bool:
        """Whether `advance` has nothing to wait for: no long work, and no webhook."""
        return not turns.is_busy(self.account) and not self.account.has(ENDPOINT)

    @property
    def requests(self) -> int:
        """It grows whenever a program is calling Stripe, or waiting for it."""
        self._waits += bool(self.stripe_link and self.stripe_link.is_busy)
        return self.gateway.requests + self._waits

    def check_stripe(self) -> None:
        """Raises `InfraError` if Stripe's test mode has failed a call."""
        if self.stripe_link:
            self.stripe_link.check()

    def move_clocks(self, seconds: int) -> None:
        """As `advance`, on the I/O thread, and without waiting for the webhooks."""
        # The sandbox's clock goes first, or a webhook could be signed by the old one.
        now = self.account.now + seconds
        self.sandbox.set_time(now)
        self.account.now = now
        self.sender.renew()

    def settle(self, within: int = 0) -> bool:
        """Waits until every due webhook has been tried. False if a limit came first.

        It moves time on, by at most `within` seconds, to meet retries and late deliveries.
        """
        if not self.account.has(ENDPOINT):
            return True
        self._settled = runtime.run(self._settle(within))
        return self._settled

    def stored(self) -> tuple[str, Json]:
        """The account and the staging command's state, at one moment.

        The account lacks the endpoints that last only as long as a `stripe listen`.
        """

        def copied() -> tuple[Account, Json]:
            account = self.account.copy()
            for endpoint_id in self.sender.relays:
                if endpoint := account.find(ENDPOINT, endpoint_id):
                    account.delete(endpoint)
            return account, self.staging.to_json() if self.staging else {}

        account, staging = runtime.call(copied)
        return account.to_json(), staging

    def stop_and_pack(self, starting_files: Sequence[str] = ()) -> bytes:
        """Ends all that can change the account, and returns the workspace as a tar archive."""
        runtime.run(self._stop_sending())
        workspace = self.sandbox.stop_and_pack(starting_files)
        runtime.run(self._commands.stop())
        return workspace

    def close(self) -> None:
        try:
            runtime.run(self._stop_sending())
            self.sandbox.close()
            runtime.run(self._commands.stop())
            runtime.run(self.gateway.close())
        finally:
            self._close_link()

    def _close_link(self) -> None:
        if self.stripe_link:
            self.stripe_link.close()

    async def _stop_sending(self) -> None:
        if self.staging:
            self.staging.trouble.stop()
        await self.sender.stop()

    async def _advance(self, seconds: int) -> None:
        self.move_clocks(seconds)

    async def _settle(self, within: int) -> bool:
        end = self.account.now + within
        while await self.sender.settle():
            due = next_due(self.account)
            if due is None or due > end:
                return True
            await self._advance(due - self.account.now)
        return False

    async def _dial(self, port: int) -> Streams:
        if port == agent_program.PORT and self.dial_for_agent:
            return await self.dial_for_agent()
        if port == APP_CALL_PORT:
            return await self.gateway.dial(443, is_app=True)
        return await (self._commands.dial() if port == COMMAND_PORT else self.gateway.dial(port))
