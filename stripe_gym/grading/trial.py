"""A submission under test: a fresh sandbox with its workspace, on a Stripe account of the grader's.

Nothing that the submission does raises here. It shows as a failed command or a missing reply.
"""

import asyncio
import re
import shlex
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Self

import stripe

from stripe_gym.browser import Browser, ChromiumLease
from stripe_gym.browser.proxy import Proxy
from stripe_gym.gateway import Interceptor
from stripe_gym.grading.allowance import Allowance
from stripe_gym.grading.call_meter import API_HOSTS, OPERATION_KINDS
from stripe_gym.grading.connection import Connection, converse
from stripe_gym.grading.fairness import current_try
from stripe_gym.grading.replies import MAX_BYTES, exchange, parsed
from stripe_gym.grading.replies import PORT as PORT
from stripe_gym.grading.replies import Reply as Reply
from stripe_gym.grading.secrets import Secrets
from stripe_gym.grading.visitor import Visitor
from stripe_gym.grading.waiting import Waiter
from stripe_gym.host import runtime
from stripe_gym.sandbox import LIMITS, NO_PACKAGES, Completed, Limits, Packages
from stripe_gym.sandbox.guest.link import OnPiece
from stripe_gym.simulator import Account
from stripe_gym.simulator.api.errors import INTERNAL_FAULT
from stripe_gym.simulator.sdk import InProcessClient
from stripe_gym.text import clip
from stripe_gym.workbench import Workbench

START_SECONDS = 30
REPLY_SECONDS = 30
IDLE_SECONDS = 10
_MOST_TIMEOUTS = 2
_SQLITE = ("sqlite3", "-init", "/dev/null", "-bail", "-json", "-cmd", ".timeout 5000")
_RESTORE_SERVER = Path(__file__).with_name("restore_server.py")
_ONCE_UNLOCKED = 'for _ in {1..100}; do [[ -d $0.lock ]] || break; sleep 0.02; done; exec "$@"'


@dataclass(frozen=True)
class Ran:
    ok: bool
    output: str  # Short enough for a check's detail.
    status: int | None = 0  # None if it ran out of time.


class Trial:
    def __init__(
        self,
        account: Account,
        workspace: bytes,
        packages: Packages = NO_PACKAGES,
        limits: Limits = LIMITS,
    ) -> None:
        """The submission's calls change `account`, so give it a copy. Use it in a `with` block."""
        self.account = account
        self.stripe = stripe.StripeClient(
            account.secret_key, http_client=_BetweenRequests(account), max_network_retries=0
        )
        # An app that neither computes nor calls Stripe for this long is taken for dead.
        self.idle_seconds: float = IDLE_SECONDS
        self.secrets = Secrets()
        self.secrets.add(account.secret_key, "the secret key")
        self._timeouts = self._stalls = 0
        self._restorer = 0  # Its port.
        self._meter = current_try().meter_for(workspace)
        with ExitStack() as parts:
            self._bench = Workbench(account, limits=limits, packages=packages)
            parts.callback(self._bench.close)
            self._sandbox = self._bench.sandbox
            sites, allowance = self._bench.gateway.sites, Allowance()
            sites |= {host: partial(allowance.answer, site) for host, site in sites.items()}
            sites |= {host: partial(self._meter.answer, sites[host]) for host in API_HOSTS}
            self._bench.sender.after_each = lambda *_: self._meter.add_operations()
            self.waiter = Waiter(self._sandbox, lambda: self._bench.requests)
            self._converse = partial(converse, runtime.call(asyncio.get_running_loop), self.waiter)
            account.own_faults = current_try().simulator_faults
            self._sandbox.unpack(workspace)
            self._chromium = ChromiumLease()
            parts.callback(self._chromium.release)
            self._parts = parts.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._parts:
            self._sandbox.check()  # One that was killed from outside looks like a broken app.
            self._bench.check_stripe()

    def set_time(self, now: int) -> None:
        """Moves the account's clock and the sandbox's together."""
        self._bench.advance(now - self.account.now)

    def settle(self, within: int = 0) -> None:
        """Delivers the webhooks that are due, and those that will be within so many seconds."""
        if self._timeouts >= _MOST_TIMEOUTS:
            return
        with self.waiter.waiting() as wait:
            is_settled = self._bench.settle(within)
        if not is_settled:
            self._timeouts += 1
            self.waiter.missed(wait)

    def intercept(self, interceptor: Interceptor) -> None:
        """Stands between the submission and Stripe's API. It runs on the I/O thread."""
        self._bench.gateway.interceptor = interceptor

    def crash(self) -> None:
        """Kills every program in the sandbox without warning. Its files stay."""
        runtime.run(self._sandbox.kill_all())

    def visitor(self) -> Visitor:
        """A new customer in a real browser, who lasts as long as the trial."""
        watcher = partial(self.secrets.watcher, "what a browser was sent")
        proxy = Proxy(self._bench.gateway, self._sandbox.link, watcher)
        browser = Browser(self._chromium, proxy, lambda: self.account.now)
        self._parts.callback(browser.close)
        visitor = Visitor(browser, proxy, self, f"http://localhost:{PORT}")
        self._parts.callback(self._count_requests_of, visitor)
        return visitor

    def run(self, command: str, seconds: float = 60, *, gives_up: bool = False) -> Ran:
        """Runs bash in the workspace, as the agent's own shell would.

        One that `gives_up` is the app's own, and counts as an operation. Every program is killed
        once all have been idle for `idle_seconds`.
        """
        if gives_up:
            self._meter.add_operations()
        return self._run(command, seconds, gives_up)

    def _run(self, command: str, seconds: float, gives_up: bool) -> Ran:
        # The shell's saved state is a file that the submission could have written.
        self._output(["rm", "-rf", "/run/shell"])
        kill = partial(self._sandbox.link.tell, "kill") if gives_up else None
        with self.waiter.waiting(kill, self.idle_seconds) as wait:
            done = self._sandbox.shell(command, seconds)
        output = clip(done.output.decode(errors="replace"), 600)
        if done.status is None or wait.gave_up:
            self.waiter.missed(wait)
            limit = (
                f"{self.idle_seconds:g} s of doing nothing" if wait.gave_up else f"{seconds:g} s"
            )
            return Ran(False, f"{output}\n(killed after {limit})", None)
        return Ran(done.status == 0, output, done.status)

    def start(self, command: str, ports: Iterable[int] = (PORT,)) -> Ran:
        """Starts a server, and waits until all of `ports` are listened on or it has failed."""
        listening = " && ".join(f": </dev/tcp/localhost/{port}" for port in ports)
        # A launcher may succeed and leave its server up. The loop starts no program, so it is idle.
        return self._run(
            "log=$(mktemp); exec 9<> <(:)\n"
            f"(bash -c {shlex.quote(command)} 9<&- || touch $log.failed) &>$log &\n"
            f"until {{ {listening}; }} 2>/dev/null; do\n"
            "  [[ -e $log.failed ]] && { tail -c 600 $log; exit 1; }; read -t 0.05 -u 9\n"
            "done; :",
            START_SECONDS,
            gives_up=True,
        )

    def is_up(self, port: int = PORT, *others: int) -> bool:
        return self._sandbox.listens(port, *others)

    def request(
        self,
        method: str,
        path: str,
        body: Any = None,
        headers: Mapping[str, str] | None = None,
        seconds: float = 0,
        port: int = PORT,
        after: int | None = None,
    ) -> Reply:
        """Sends `body` as JSON, unless it is bytes. A server that keeps timing out is given up.

        With `after`, it first does as `set_time` for so many seconds on, but more cheaply.
        """
        is_given_up = self._timeouts >= _MOST_TIMEOUTS
        if after is not None and (is_given_up or not self._bench.is_quiet):
            self._bench.advance(after)
            after = None
        if is_given_up:
            return Reply(0, "the server had stopped answering")
        self._meter.add_operations()
        seconds = seconds or REPLY_SECONDS
        place = f"the reply to {method} {path.partition('?')[0]}"
        watch = self.secrets.watcher(place)

        def ask(request: bytes, receive: OnPiece) -> Callable[[], None]:
            def on_piece(piece: bytes) -> None:
                watch(piece)
                receive(piece)

            if after is not None:
                self._bench.move_clocks(after)
            return self._sandbox.link.ask(port, request, on_piece)

        talk = partial(exchange, method=method, path=path, body=body, headers=headers or {})
        reply, wait = self._converse(ask, talk, seconds, self.idle_seconds)
        self.secrets.watcher(place)(reply.text.encode())  # It may have come compressed.
        if wait:
            self._timeouts += 1
            self.waiter.missed(wait)
            return Reply(0, f"nothing within {self.idle_seconds if wait.gave_up else seconds:g} s")
        return reply

    def write(self, path: str, content: str | bytes) -> bool:
        """Puts a file of the grader's, such as an unseen input, in the workspace."""
        data = content.encode() if isinstance(content, str) else content
        return self._output(["bash", "/opt/shell/write", path], data) is not None

    def read(self, path: str) -> bytes | None:
        return self._output(["head", "--bytes", str(MAX_BYTES + 1), "--", path])

    def query(self, database: str, sql: str) -> list[dict[str, Any]] | None:
        """The rows, or None if the query fails. The agent's database is opened in the sandbox."""
        # Node's SQLite locks with a folder, which this one ignores. If it could write, it would
        # take a transaction in progress for a crashed one, and roll it back.
        is_read = sql.lstrip().upper().startswith("SELECT")
        script = sql.encode()  # An argument could hold only 128 KiB.
        output = self._output([*_SQLITE, f"file:{database}?mode=ro"], script) if is_read else None
        if output is None:
            writing = [*_SQLITE, f"file:{database}?mode=rw"]
            output = self._output(["bash", "-c", _ONCE_UNLOCKED, database, *writing], script)
        rows = None if output is None else parsed(output or b"[]")
        return rows if isinstance(rows, list) else None

    def run_sqlite(self, database: str, script: str) -> bool:
        """Runs SQL and the `sqlite3` command's own, such as `.backup`. The file may be new."""
        return self._output([*_SQLITE, database], script.encode()) is not None

    def restore_sqlite(self, database: str, backup: str) -> bool:
        """As `.restore`, by a program that stays, since starting one costs more than the work."""
        message = f"{database} {backup}\n".encode()
        if not (answer := self._ask_restorer(message)):  # It dies with the app.
            port = self._output(["python3", "-IS", "-"], _RESTORE_SERVER.read_bytes()) or b""
            self._restorer = int(port) if re.fullmatch(rb"\d{1,5}", port) else 0
            answer = self._ask_restorer(message)
        return answer == b"done"

    def shell(self, command: str, seconds: float) -> Completed:
        """As an agent's `bash` tool does, for a command of theirs."""
        return self._sandbox.shell(command, seconds)

    def take_folder(self, folder: str) -> bytes | None:
        """It as a tar archive, which only a sandbox may unpack. None if that is too large."""
        most = self._sandbox.limits.snapshot_bytes
        done = self._sandbox.run(["tar", "--create", folder], b"", most)
        return done.output if done.status == 0 and not done.cut_bytes else None

    def put_folder(self, folder: str, archive: bytes) -> bool:
        return self._sandbox.replace_folder(folder, archive)

    def _ask_restorer(self, message: bytes) -> bytes:
        def talk(connection: Connection) -> bytes:
            connection.sendall(message)
            return connection.makefile().read1()

        if not self._restorer or self._stalls >= _MOST_TIMEOUTS:
            return b""
        ask = partial(self._sandbox.link.ask, self._restorer)
        answer, wait = self._converse(ask, talk, REPLY_SECONDS, REPLY_SECONDS)
        if wait:
            self._stalls += 1
            self.waiter.missed(wait)
        return answer

    def _count_requests_of(self, visitor: Visitor) -> None:
        self._meter.add_operations(sum(each.kind in OPERATION_KINDS for each in visitor.sent))

    def _output(self, argv: list[str], stdin: bytes = b"") -> bytes | None:
        """Our own programs hang if the submission stops them, or leaves a pipe for a file."""
        if self._stalls >= _MOST_TIMEOUTS:
            return None
        with self.waiter.waiting() as wait:
            done = self._sandbox.run(argv, stdin, 2 * MAX_BYTES, REPLY_SECONDS)
        if done.status is None:
            self._stalls += 1
            self.waiter.missed(wait)
        return done.output if done.status == 0 and len(done.output) <= MAX_BYTES else None


class _BetweenRequests(InProcessClient):
    """The grader's calls take turns with those of the submission, which may still be running."""

    def request(self, *arguments: Any, **keywords: Any) -> tuple[str, int, Mapping[str, str]]:
        send = super().request
        answer = runtime.call(lambda: send(*arguments, **keywords))
        if answer[1] == 400 and f'"{INTERNAL_FAULT}"' in answer[0]:
            current_try().grader_met_fault = True
        return answer
