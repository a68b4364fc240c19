#!/opt/python/bin/python3 -IS
"""The `staging` command. The host reads its arguments, does the work and says what to print."""

import json
import signal
import socket
import sys

ADDRESS = "\0stripe"
MAX_BYTES = 60_000  # The host reads a line of 64 KiB.


def main() -> int | str:
    line = json.dumps({"command": "staging", "argv": json.dumps(sys.argv[1:])}).encode() + b"\n"
    if len(line) > MAX_BYTES:
        return f"staging: the arguments are over {MAX_BYTES:,} bytes"
    for ending in (signal.SIGINT, signal.SIGPIPE):
        signal.signal(ending, signal.SIG_DFL)
    with socket.socket(socket.AF_UNIX) as host:
        host.connect(ADDRESS)
        host.sendall(line)
        for message in map(json.loads, host.makefile("rb")):
            if "exit" in message:
                return int(message["exit"])
            print(message["text"], file=getattr(sys, message["stream"]), flush=True)
            host.sendall(b".")
    raise ConnectionResetError


if __name__ == "__main__":
    try:
        sys.exit(main())
    except ConnectionError:
        sys.exit("staging: the connection closed")
