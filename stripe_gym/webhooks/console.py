"""The terminal of one running command. Its peer is a `sandbox/guest/*_command.py`."""

import asyncio
import contextlib
import json
from typing import Literal

from stripe_gym.sandbox.guest.link import Streams


class Console:
    def __init__(self, streams: Streams, seconds: float) -> None:
        self._reader, self._writer = streams
        self._seconds = seconds
        self._unprinted = 0
        self._printed = asyncio.Event()

    async def arguments(self) -> dict[str, str]:
        """Raises `ValueError`: any program in the sandbox can be at the other end."""
        arguments = json.loads(await self._reader.readline())
        if not isinstance(arguments, dict) or any(type(v) is not str for v in arguments.values()):
            raise ValueError("The arguments must be an object of strings.")
        return arguments

    def print(self, text: str, stream: Literal["stdout", "stderr"] = "stdout") -> None:
        self._unprinted += 1
        self._printed.clear()
        self._send({"stream": stream, "text": text})

    async def flush(self) -> bool:
        """Waits for the command to print all that it was sent. False if it is stopped or gone."""
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._printed.wait(), self._seconds)
        return self._unprinted <= 0

    async def until_closed(self) -> None:
        """Counts the command's receipts, a byte for each text."""
        try:
            while receipts := await self._reader.read(4096):
                self._unprinted -= len(receipts)
                if self._unprinted <= 0:
                    self._printed.set()
        finally:
            self._printed.set()
            self._seconds = 0

    def exit(self, status: int) -> None:
        self._send({"exit": status})

    def _send(self, message: dict[str, object]) -> None:
        if not self._writer.is_closing():
            self._writer.write(json.dumps(message).encode() + b"\n")
