"""The running parts of one episode: its account, sandbox and browser."""

import base64
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import Future
from contextlib import ExitStack
from typing import Any

from stripe_gym.app_activity import AppActivity
from stripe_gym.browser import Browser, ChromiumLease
from stripe_gym.browser.proxy import Proxy
from stripe_gym.docs import DocsError
from stripe_gym.episode import shared_set_up
from stripe_gym.episode.own_call import OwnCall
from stripe_gym.episode.reading_allowance import PICTURE_CHARACTERS, ReadingAllowance
from stripe_gym.episode.validation import Validation
from stripe_gym.errors import InfraError, SnapshotError, ToolError
from stripe_gym.grading.trial import PORT
from stripe_gym.host import runtime
from stripe_gym.instance import Instance
from stripe_gym.real_stripe.backend import NO_FORKS
from stripe_gym.sandbox import LIMITS, Completed, disks
from stripe_gym.sandbox.agent_program import with_room_for_it
from stripe_gym.sandbox.backends import FirstProcess
from stripe_gym.sandbox.guest.link import Streams
from stripe_gym.sandbox.sandbox import App
from stripe_gym.simulator import Account
from stripe_gym.snapshot import SIMULATOR, STRIPE, Midway, Snapshot, pack
from stripe_gym.task import Observation, Progress, Step, Task
from stripe_gym.task.production import Production
from stripe_gym.task.protocol import (
    HasJobs,
    HasReadingAllowance,
    HasStaging,
    limits_of,
    packages_of,
)
from stripe_gym.text import clip, valid_text
from stripe_gym.tools import Tool, read_call
from stripe_gym.workbench import Workbench

CHANNELS = ("task", "terminal", "browser", "docs", "error")
SECONDS_PER_STEP = 10
OVER = "The episode is over. Make no more tool calls."  # For a model that is not told `terminated`.
_LATEST_STEPS = 3


def observation(**filled: str) -> Observation:
    return dict.fromkeys(CHANNELS, "") | filled


def observation_text(seen: Observation) -> str:
    """An observation as one message for a model."""
    error = f"Error: {seen['error']}" if seen["error"] else ""
    return "\n".join(filter(None, [*(seen[name] for name in CHANNELS[:-1]), error]))


class Episode:
    def __init__(
        self,
        instance: Instance,
        task: Task,
        chromium: ChromiumLease,
        started: FirstProcess | None = None,
        snapshot: Snapshot | None = None,
        max_output: int | None = None,
        production: Production | None = None,
        holds_agent: bool = False,
    ) -> None:
        """It begins where the task does, or where `snapshot` was taken."""
        self.instance = instance
        self.task = task
        self.production = production
        self.account = Account.from_json(snapshot.account) if snapshot else task.account.copy()
        self.steps = snapshot.steps if snapshot else 0
        self._shared: shared_set_up.SharedSetUp | None = None
        self.submitted = False
        self.claim = "none"
        self.summary = ""
        self.screenshot: str | None = None  # This step's, as a PNG in base64.
        self.latest: tuple[int, tuple[Step, ...]] = self.steps, ()  # Another thread may read it.
        midway = snapshot.midway if snapshot else None
        self._private_accounts = (
            [Account.from_json(stored) for stored in midway.private_accounts]
            if midway
            else [account.copy() for account in task.private_accounts]
        )
        if max_output is None and isinstance(task, HasReadingAllowance):
            max_output = task.max_output
        # What a coding agent's own tools show cannot be cut, so its reading is only counted.
        self.lifted_allowance = max_output if holds_agent else None
        allowance = None if holds_agent else max_output
        self.reading = ReadingAllowance(allowance, midway.output if midway else 0)
        app = self._app = App(PORT, task.app_jobs if isinstance(task, HasJobs) else ())
        with ExitStack() as parts:
            self._bench = Workbench(
                self.account,
                self._private_accounts,
                task.sites,
                with_room_for_it(limits_of(task)) if holds_agent else limits_of(task),
                started=started,
                app=app,
                packages=packages_of(task),
            )
            parts.callback(self._bench.close)
            self.gateway, self.sandbox = self._bench.gateway, self._bench.sandbox
            self.gateway.app_activity = AppActivity(midway.app_activity if midway else None)
            if isinstance(task, HasStaging) and task.staging:
                self._bench.open_staging(app.jobs, midway.staging if midway else {})
            self._fill_disks(snapshot)
            self.gateway.pages_served.update(midway.pages_served if midway else ())
            progress = self._progress(app_is_up=False)
            self.milestones = {**task.milestones(progress), **(midway.milestones if midway else {})}
            self.validation = Validation(task, self.sandbox, progress)
            self.validation.tested_code = midway.tested_code if midway else None
            proxy = Proxy(self.gateway, self.sandbox.link)
            self.browser: Browser = Browser(chromium, proxy, lambda: self.account.now)
            # The conversation goes on in a branch, and its refs must not name other elements.
            self.browser.refs.given = midway.refs_given if midway else 0
            parts.callback(self.browser.close)
            self._parts = parts.pop_all()

    def act(self, action: object, tools: Mapping[str, Tool]) -> Observation:
        """Takes one step, whether or not `action` is a well-formed call."""
        self.steps += 1
        self.screenshot = None
        self._bench.advance(SECONDS_PER_STEP)
        if isinstance(action, OwnCall):
            channel, step = "terminal", action.as_step()
        else:
            channel, step = self._use_tool(action, tools)
        step = step._replace(shown=self.reading.show(channel, valid_text(step.shown)))
        self._bench.settle()
        self._bench.check_stripe()
        if runtime.run(self._note_progress(step)):
            self.validation.note_run()
        self.latest = self.steps, (*self.latest[1], step)[-_LATEST_STEPS:]
        return observation(**{channel: step.shown})

    def start_agent(
        self, argv: list[str], variables: Mapping[str, str], dial: Callable[[], Awaitable[Streams]]
    ) -> Future[Completed]:
        """Runs a coding agent's program in the sandbox. `dial` answers its connections."""
        self._bench.dial_for_agent = dial
        return self.sandbox.start_agent(argv, variables)

    def on_close(self, callback: Callable[[], object]) -> None:
        self._parts.callback(callback)

    def align_clocks(self) -> None:
        """The sandbox's clock runs on while a model thinks, and the account's does not."""
        runtime.call(lambda: self.sandbox.set_time(self.account.now))

    def submit(self, works: bool | None = None, summary: str = "") -> str:
        self.submitted = True
        self.claim = {True: "works", False: "fails", None: "none"}[works]
        self.summary = clip(summary)
        return "Submitted."

    def take_screenshot(self) -> str:
        self.reading.check_room_for_picture()
        self.screenshot = base64.b64encode(self.browser.screenshot()).decode()
        self.reading.used += PICTURE_CHARACTERS
        return "A screenshot of the page is attached."

    def run_in_production(self, command: str, timeout: float | None = None) -> str:
        return self._live().run(self._workspace(), command, timeout)

    def refresh_staging(self) -> str:
        runtime.run(self.sandbox.kill_all())
        self._bench.start_over(self._live().stage(self.sandbox))
        self._bench.open_staging(self._app.jobs, {})
        return "Staging is a copy of production again. Nothing is running."

    def deploy(self) -> str:
        news = self._live().deploy(self._workspace())
        self.refresh_staging()
        return news

    def snapshot(self) -> Snapshot:
        """The state as it is now. The agent's programs wait meanwhile, and then go on."""
        if self._bench.stripe_link:
            raise SnapshotError(NO_FORKS)
        with self.sandbox.paused():
            workspace = disks.pack_workspace(self.sandbox, list(self.task.files))
            everything, modes = disks.pack(self.sandbox)
            account, staging = self._bench.stored()
        private_accounts, pages_served, app_activity = runtime.call(
            lambda: (
                [each.to_json() for each in self._private_accounts],
                sorted(self.gateway.pages_served),
                self.gateway.app_activity.to_json(),
            )
        )
        milestones = {name: bool(reached) for name, reached in self.milestones.items()}
        midway = Midway(
            everything,
            private_accounts,
            pages_served,
            milestones,
            self.validation.tested_code,
            app_activity,
            modes,
            self.browser.refs.given,
            self.reading.used,
            staging,
        )
        return Snapshot(self.instance, account, workspace, self.steps, midway, self._stored())

    def finish(self) -> Snapshot:
        """Stops the agent's programs and returns what they left."""
        workspace = self._bench.stop_and_pack(list(self.task.files))
        account = runtime.call(self.account.to_json)
        backend = STRIPE if self._bench.stripe_link else SIMULATOR
        return Snapshot(
            self.instance, account, workspace, self.steps, None, self._stored(), backend
        )

    def close(self) -> None:
        self._shared = None
        self._parts.close()

    def _use_tool(self, action: object, tools: Mapping[str, Tool]) -> tuple[str, Step]:
        name, arguments = "", dict[str, Any]()
        try:
            tool, arguments = read_call(action, tools)
            name, channel = tool.name, tool.channel
            text = clip(tool.function(self)(**arguments), tool.max_characters)
        except (ToolError, DocsError) as error:
            channel, text = "error", clip(str(error))
        return channel, Step(name, arguments, text, channel == "error")

    def _live(self) -> Production:
        if not self.production:
            raise ToolError("This task has no production system.")
        return self.production

    def _stored(self) -> Mapping[str, bytes]:
        return self.production.stored() if self.production else {}

    def _workspace(self) -> bytes:
        with self.sandbox.paused():
            try:
                return disks.pack_workspace(self.sandbox, list(self.task.files))
            except SnapshotError as error:  # The agent's programs can cause it.
                raise ToolError(str(error)) from error

    async def _note_progress(self, step: Step) -> bool:
        """Whether the main path has run again. It is one visit to the I/O thread, for speed."""
        progress = self._progress(await self.sandbox.is_taken(PORT), step)
        for name, reached in self.task.milestones(progress).items():
            self.milestones[name] |= reached
        return self.validation.has_new_run(progress)

    def _progress(self, app_is_up: bool, step: Step | None = None) -> Progress:
        gateway = self.gateway
        return Progress(self.account, gateway.pages_served, app_is_up, gateway.app_activity, step)

    def _fill_disks(self, snapshot: Snapshot | None) -> None:
        if not snapshot:
            self._shared = shared_set_up.join(type(self.task), self.instance)
            self._shared.fill(self.sandbox, self._set_up)
        elif snapshot.midway:
            disks.unpack(self.sandbox, snapshot.midway.disks, snapshot.midway.modes)
        else:
            self.sandbox.unpack(snapshot.workspace)

    def _set_up(self) -> bool:
        """Returns whether a copy of the files would do as well, in another episode."""
        self.sandbox.unpack(pack(self.task.files))
        if self.production:
            self.production.stage(self.sandbox)
        if self.task.setup:
            # In a subshell, so that the agent's first command starts from the usual state.
            done = self.sandbox.shell(f"(set -e\n{self.task.setup}\n)", LIMITS.max_seconds)
            if done.status != 0:
                raise InfraError(f"The task's set-up failed: {done.output!r}")
        is_live = self.production or self._bench.stripe_link
        return self.sandbox.is_empty and not (is_live or self.gateway.requests)
