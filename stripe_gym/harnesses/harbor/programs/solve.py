"""Usage: solve.py COMMAND KEY_FILE

Asks the episode for each call of its reference solution, and makes it as any agent would.
"""

import json
import runpy
import socket
import sys
from pathlib import Path


def main(command: str, key_file: str) -> int | str:
    sandbox = runpy.run_path(command)
    calls = 0
    with socket.socket(socket.AF_UNIX) as oracle:
        oracle.connect(str(Path(sandbox["SOCKET"]).with_name("oracle")))
        oracle.sendall(Path(key_file).read_bytes())
        for line in oracle.makefile("rb"):
            action = json.loads(line)
            print(">", line.decode(), end="")
            sandbox["call"](action["name"], action["arguments"])
            calls += 1
            oracle.sendall(b"\n")
    return 0 if calls else "The episode did not take this key."


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
