"""Runs in a sandbox, and restores a SQLite database from a backup whenever it is asked.

It prints its port and goes into the background. A request is a line with the two paths.
"""

import functools
import os
import socket
import sqlite3
from contextlib import closing, suppress

_LOCK_SECONDS = 20

_open_backup = functools.cache(sqlite3.connect)
_last: dict[str, tuple[str, int]] = {}  # By database, its backup and its schema's version.


def restore(database: str, backup: str) -> None:
    """A restore raises the schema's version, and then every connection parses the schema anew.

    So if it is the same backup, and nothing else has raised the version, it is put back.
    """
    with closing(sqlite3.connect(database, _LOCK_SECONDS, isolation_level=None)) as live:
        _open_backup(backup).backup(live, progress=_give_up_if_locked)
        [version] = live.execute("PRAGMA schema_version").fetchone()
        if _last.get(database) == (backup, version - 1):
            live.execute(f"PRAGMA schema_version = {version - 1}")
        else:
            _last[database] = backup, version


def _give_up_if_locked(status: int, *_: int) -> None:
    if status in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
        raise sqlite3.OperationalError


def serve() -> None:
    listener = socket.create_server(("127.0.0.1", 0))
    os.write(1, str(listener.getsockname()[1]).encode())
    if os.fork():
        return
    while True:
        with suppress(OSError, ValueError), listener.accept()[0] as client:
            database, backup = client.recv(4096).decode().split()
            try:
                restore(database, backup)
            except sqlite3.Error:
                client.sendall(b"failed")
            else:
                client.sendall(b"done")


if __name__ == "__main__":
    serve()
