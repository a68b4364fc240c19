"""What an incident's history costs: to reset to, and to build and grade at ten times the size.

    python benchmarks/histories.py [PRODUCT ...]

Each size has a process of its own, whose peak is the memory; sandboxes are not counted.
Run it on an idle machine.
"""

import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import gymnasium

from stripe_gym.bench.figure import in_turns, seconds
from stripe_gym.envs.incident import grader
from stripe_gym.envs.incident.task import IncidentTask
from stripe_gym.envs.products.live import histories
from stripe_gym.envs.products.product import PRODUCTS
from stripe_gym.instance import Instance
from stripe_gym.snapshot import Snapshot, pack
from stripe_gym.task import call

INCIDENT = "StripeIncident-v0"
MOST_STARTS, MOST_GROWTH = 4, 12


def peak_megabytes() -> float:
    """Not from `getrusage`, whose figure a child inherits."""
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


def costs(product: str, share: float) -> dict[str, float]:
    """Of level 10 with a share of its payments. The code that is graded is the mended one."""
    task = IncidentTask(Instance(INCIDENT, "test", "hard", 0, {"product": product}))
    faulty, plans = task.served
    plans = [each._replace(payments=round(each.payments * share)) for each in plans]
    built = []
    found = {"build, s": seconds(lambda: built.append(histories.played(faulty, plans).live))}
    found["build, MB"] = peak_megabytes()
    own = task.installation
    state = Snapshot(own.instance, "", pack(own.solved), 0, production=built.pop().parts)
    found["grade, s"] = seconds(partial(grader.grade, own, state, task.case.further_month, ()))
    return found | {"grade, MB": peak_megabytes()}


def reset_and_start(product: str) -> tuple[float, float]:
    with gymnasium.make(INCIDENT, split="test", product=product) as env:

        def reset() -> float:
            histories.forget_loaded()
            return seconds(partial(env.reset, seed=0))

        start = partial(env.step, call("bash", command="sh bin/dev up"))
        return in_turns(reset, partial(seconds, start), 3)


def report(name: str, ours: float, baseline: float, most: int) -> None:
    verdict = "met" if ours <= most * baseline else "MISSED"
    print(f"{name:32}{ours:8.1f}{baseline:8.1f}{ours / baseline:6.1f}  {verdict}", flush=True)


if __name__ == "__main__":
    context = multiprocessing.get_context("spawn")
    for name in sys.argv[1:] or PRODUCTS:
        report(f"{name}: reset, s", *reset_and_start(name), MOST_STARTS)
        with ProcessPoolExecutor(1, context, max_tasks_per_child=1) as apart:
            small, large = apart.map(partial(costs, name), (0.1, 1))
        for figure in large:
            report(f"{name}: {figure}", large[figure], small[figure], MOST_GROWTH)
