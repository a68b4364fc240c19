"""Notes on disk what an episode makes on Stripe, so that another process can clean up after it."""

import fcntl
import hashlib
import json
import logging
import secrets
from contextlib import suppress
from pathlib import Path

from stripe_gym.errors import InfraError
from stripe_gym.host.cache import lock_dir
from stripe_gym.real_stripe.clean_up import Made
from stripe_gym.real_stripe.connection import Connection
from stripe_gym.real_stripe.settings import read_key
from stripe_gym.simulator.messages import Request, Response

_log = logging.getLogger(__name__)


class Journal:
    """Its file is locked for as long as its process lives."""

    def __init__(self, connection: Connection, path: Path | None = None) -> None:
        """Raises `BlockingIOError` if `path` is the journal of an episode that is running."""
        self._connection, self._made = connection, Made()
        self._path = path or lock_dir() / f"{_prefix(connection)}{secrets.token_hex(8)}"
        # A new one takes its name once it is locked, or it could pass for an abandoned one.
        opened = path or self._path.with_name(f"new-{self._path.name}")
        self._file = opened.open("r+" if path else "w+", buffering=1)
        try:
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self._file.close()
            raise
        if not path:
            opened.rename(self._path)
        for line in filter(lambda line: line.endswith("\n"), self._file):
            target, body, status, answer = json.loads(line)
            request = Request("POST", target, body=body.encode())
            self._made.note(request, Response(status, answer.encode()))

    def note(self, request: Request, response: Response) -> None:
        if self._made.takes(request):
            self._made.note(request, response)
            entry = [request.path, request.body.decode(), response.status, response.body.decode()]
            self._file.write(json.dumps(entry) + "\n")

    async def clean_up(self) -> None:
        """If Stripe cannot be reached, the file stays for a later run."""
        with self._file:
            for problem in await self._made.clean_up(self._connection):
                _log.warning("Left on the Stripe account: %s", problem)
            if not self._made:
                self._path.unlink(missing_ok=True)


async def clean_up_abandoned(connection: Connection) -> None:
    """After this machine's episodes on the account that were killed, or met an outage."""
    for path in lock_dir().glob(f"{_prefix(connection)}*"):
        with suppress(BlockingIOError, FileNotFoundError, InfraError):
            await Journal(connection, path).clean_up()


def _prefix(connection: Connection) -> str:
    account = f"{connection.url} {read_key().fingerprint}"
    return f"made-{hashlib.sha256(account.encode()).hexdigest()[:16]}-"
