"""Process 1 of Chromium's container. Its one argument is each process's limit on data."""

import asyncio
import json
import os
import resource
import signal
import socket
import sys

from stripe_gym.sandbox.guest.link import Fields, Link, Reply, Streams, stdio

_CHROMIUM = "/usr/lib/chromium/chromium-headless-shell"
_PLAYWRIGHT_PIPES = (3, 4)


class Guest:
    def __init__(self, streams: Streams) -> None:
        handlers = {"launch": self._launch, "listen": self._listen, "unlisten": self._unlisten}
        self.link = Link(streams, handlers, self._dial)
        self._ours, self._theirs = socket.socketpair()
        self._servers: dict[int, asyncio.Server] = {}

    async def _launch(self, call: Fields, arguments: bytes) -> Reply:
        pipes = [(os.POSIX_SPAWN_DUP2, self._theirs.fileno(), to) for to in _PLAYWRIGHT_PIPES]
        quiet = [(os.POSIX_SPAWN_OPEN, each, os.devnull, os.O_RDWR, 0) for each in (0, 1, 2)]
        os.posix_spawn(
            _CHROMIUM,
            [_CHROMIUM, *json.loads(arguments), "--user-data-dir=/tmp/profile"],
            {"HOME": "/tmp", "TZ": "UTC"},
            file_actions=[*pipes, *quiet],
            setsigdef=[signal.SIGCHLD],
        )
        self._theirs.close()
        return {}, b""

    async def _dial(self, port: int) -> Streams:
        return await asyncio.open_connection(sock=self._ours)

    async def _listen(self, call: Fields, _: bytes) -> Reply:
        server = await asyncio.start_server(self._forward, "127.0.0.1", 0)
        self._servers[port := server.sockets[0].getsockname()[1]] = server
        return {"port": port}, b""

    async def _unlisten(self, call: Fields, _: bytes) -> Reply:
        self._servers.pop(call["port"]).close()
        return {}, b""

    async def _forward(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        await self.link.tunnel(writer.get_extra_info("sockname")[1], (reader, writer))
        writer.close()


async def _serve() -> None:
    await Guest(await stdio()).link.serve()


if __name__ == "__main__":
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # The kernel then reaps the orphans.
    resource.setrlimit(resource.RLIMIT_DATA, (int(sys.argv[1]),) * 2)
    asyncio.run(_serve())
