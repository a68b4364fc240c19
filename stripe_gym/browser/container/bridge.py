"""What Playwright takes for Chromium: it joins Playwright's two pipes to a socket.

Arguments: SOCKET CHROMIUM_ARGUMENTS...
"""

import contextlib
import json
import os
import socket
import sys
import threading

_COMMANDS, _ANSWERS = 3, 4
_CHUNK_BYTES = 256 * 1024


def _send_commands(chromium: socket.socket) -> None:
    with contextlib.suppress(OSError):
        while data := os.read(_COMMANDS, _CHUNK_BYTES):
            chromium.sendall(data)
    os._exit(0)


if __name__ == "__main__":
    with socket.socket(socket.AF_UNIX) as chromium, os.fdopen(_ANSWERS, "wb") as answers:
        chromium.connect(sys.argv[1])
        chromium.sendall(json.dumps(sys.argv[2:]).encode() + b"\n")
        threading.Thread(target=_send_commands, args=[chromium], daemon=True).start()
        while received := chromium.recv(_CHUNK_BYTES):
            answers.write(received)
            answers.flush()
