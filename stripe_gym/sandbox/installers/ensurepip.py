"""`python -m venv` runs this to give a new virtual environment its `pip`."""

import shlex
import sys
from pathlib import Path

if __name__ == "__main__" and sys.prefix != sys.base_prefix:
    for name in ("pip", "pip3"):
        script = Path(sys.prefix, "bin", name)
        script.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -P -m pip "$@"\n')
        script.chmod(0o755)
