"""The tests of the sandbox's limits and of its isolation, in containers."""

import runpy
from pathlib import Path

TESTS = Path(__file__).parents[1]
# It looks for the sandbox's processes among this one's children.
ONLY_FOR_BUBBLEWRAP = {"test_a_server_does_not_outlive_its_episode"}

for file in ("sandbox/test_limits.py", "test_isolation.py"):
    globals().update(
        (name, value)
        for name, value in runpy.run_path(str(TESTS / file)).items()
        if not name.startswith("__") and name not in ONLY_FOR_BUBBLEWRAP
    )
