from contextlib import closing

from stripe_gym.sandbox import Sandbox

NOW = 1_000_000_000
THREADS = """
import sqlite3
from concurrent.futures import ThreadPoolExecutor

def latest(_):
    database = sqlite3.connect(":memory:")  # It reads the clock while other threads run.
    return max(database.execute("select unixepoch()").fetchone()[0] for _ in range(3000))

print(max(ThreadPoolExecutor(4).map(latest, range(4))))
"""


def python(script):
    with closing(Sandbox(None, now=NOW)) as sandbox:
        return sandbox.shell(f"python <<'END'\n{script}\nEND", 120).output.decode()


def test_threads_that_ask_at_once_all_get_the_sandboxs_time():
    assert 0 <= int(python(THREADS)) - NOW < 3600


def test_time_zones_that_are_links_to_others_are_there():
    assert python("import zoneinfo; print(zoneinfo.ZoneInfo('UTC'))") == "UTC\n"
