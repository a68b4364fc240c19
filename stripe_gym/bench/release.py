"""What a training run pays for, beside an earlier release that another Python has installed."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from stripe_gym.bench.figure import Figure, in_turns
from stripe_gym.bench.sandboxes import OPEN_AT_ONCE
from stripe_gym.errors import SetupError
from stripe_gym.registry import task_of
from stripe_gym.rollout.plan import SUITES
from stripe_gym.task import load_task

_WORKLOADS = Path(__file__).with_name("workloads.py")
_AGAINST = "the earlier release"

Measure = Callable[[str], float]


def against(python: Path) -> list[Figure]:
    full_stack = [
        env_id
        for env_id in SUITES["standard"].difficulties
        if load_task(task_of(env_id)).category == "full-stack"
    ]
    with _measuring(Path(sys.executable)) as ours, _measuring(python) as theirs:

        def figure(name: str, workload: str, target: float, rounds: int = 1) -> Figure:
            now, then = in_turns(partial(ours, workload), partial(theirs, workload), rounds)
            return Figure(name, "s", now, _AGAINST, then, "times as long", target)

        crowd = f"CPU of an easy Checkout episode, with {OPEN_AT_ONCE} open"
        return [
            figure("a year of renewals for 100 subscriptions", "renewals 100", 1 / 3, rounds=3),
            figure("wall time to grade StripeRetries-v0", "grading StripeRetries-v0", 1 / 3),
            *(figure(f"CPU of an episode, {each}", f"episode {each}", 1) for each in full_stack),
            figure(crowd, f"crowd {OPEN_AT_ONCE} {OPEN_AT_ONCE}", 1 / 2),
        ]


@contextmanager
def _measuring(python: Path) -> Iterator[Measure]:
    command, pipe = [str(python), "-I", str(_WORKLOADS)], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as program:

        def measure(workload: str) -> float:
            print(workload, file=program.stdin, flush=True)
            for line in program.stdout or ():  # Ray prints there too.
                if line.startswith("seconds "):
                    return float(line.split()[1])
            raise SetupError(f"{python} could not run “{workload}”. Does it have stripe_gym?")

        yield measure
