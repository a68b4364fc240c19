"""The CPU that grading each env's reference solution takes, beside an earlier commit's graders.

    python benchmarks/grading_cpu.py COMMIT [--rounds N] [--env ID ...]

Sandboxes and Chromium count, so it reads the whole machine's CPU time. Run it on an idle one.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import gymnasium
import psutil

from stripe_gym.bench.episodes import solve
from stripe_gym.bench.sandboxes import written_envs

ROOT = Path(__file__).parents[1]
MOST = 2
# It grades the state in each file that it is told of, with names that every release has.
GRADER = """
import sys, pathlib
from stripe_gym.registry import task_of
from stripe_gym.snapshot import Snapshot
from stripe_gym.task import load_task

for line in sys.stdin:
    state = Snapshot.from_bytes(pathlib.Path(line.strip()).read_bytes())
    load_task(task_of(state.instance.env_id))(state.instance).grade(state)
    print(flush=True)
"""


def busy_seconds() -> float:
    times = psutil.cpu_times()
    return float(times.user + times.nice + times.system)


def start_grader(tree: Path) -> "subprocess.Popen[str]":
    variables = os.environ | {"PYTHONPATH": str(tree)}
    command, pipe = [sys.executable, "-c", GRADER], subprocess.PIPE
    return subprocess.Popen(command, cwd=tree, env=variables, stdin=pipe, stdout=pipe, text=True)


def cpu_of(grader: "subprocess.Popen[str]", state: Path) -> float:
    before = busy_seconds()
    print(state, file=grader.stdin, flush=True)
    if not (grader.stdout and grader.stdout.readline()):
        sys.exit("A grader failed.")
    return busy_seconds() - before


def main(commit: str, envs: list[str], rounds: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        earlier, state = Path(scratch), Path(scratch, "state.zip")
        archive = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
        subprocess.run(["tar", "--extract"], input=archive, cwd=earlier, check=True)
        with start_grader(ROOT) as ours, start_grader(earlier) as theirs:
            for env_id in envs:
                with gymnasium.make(env_id) as env:
                    solve(env, 0)
                    state.write_bytes(env.get_wrapper_attr("final_state").to_bytes())
                if env_id == envs[0]:  # The first grading also pays for imports.
                    cpu_of(ours, state), cpu_of(theirs, state)
                pairs = [(cpu_of(ours, state), cpu_of(theirs, state)) for _ in range(rounds)]
                now, then = map(statistics.median, zip(*pairs, strict=True))
                verdict = "met" if now <= MOST * then else "MISSED"
                row = f"{env_id:28}{now:6.1f} s{then:6.1f} s{now / then:6.2f}  {verdict}"
                print(row, flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit")
    parser.add_argument("--env", action="append", choices=written_envs())
    parser.add_argument("--rounds", type=int, default=3, choices=range(1, 10))
    given = parser.parse_args()
    main(given.commit, given.env or written_envs(), given.rounds)
