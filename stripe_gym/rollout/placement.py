"""Which node of a Ray cluster takes the next worker, or the next slot."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import ray
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

Node = str | None  # Its id. None leaves the choice to Ray.
Capacities = Mapping[Node, int]

_PLACE_BY_THEMSELVES = ("scheduling_strategy", "label_selector", "accelerator_type")


def capacities(options: Mapping[str, Any]) -> Capacities:
    """How many workers with these actor options suit each node: one a CPU, if they fit."""
    needs = {"CPU": options.get("num_cpus") or 1, "GPU": options.get("num_gpus")}
    needs = {name: n for name, n in {**needs, **options.get("resources", {})}.items() if n}
    found: dict[Node, int] = {}
    for node in ray.nodes():  # type: ignore[no-untyped-call]
        has = node["Resources"] if node["Alive"] else {}
        fitting = min(has.get("CPU", 0), *(has.get(name, 0) // n for name, n in needs.items()))
        if fitting >= 1:
            found[node["NodeID"]] = int(fitting)
    if found and not any(name in options for name in _PLACE_BY_THEMSELVES):
        return found
    return {None: max(int(ray.cluster_resources().get("CPU", 1)), 1)}


def emptiest(capacity: Capacities, taken: Counter[Node], usual: Node = None) -> Node:
    """Choosing so, again and again, fills the nodes in proportion. A tie goes to `usual`."""
    return min(capacity, key=lambda node: ((taken[node] + 0.5) / capacity[node], node != usual))


def strategy_for(node: Node) -> NodeAffinitySchedulingStrategy | str:
    if node is None:
        return "SPREAD"
    # It may have died by now, or others may hold its resources.
    return NodeAffinitySchedulingStrategy(node, soft=True, _spill_on_unavailable=True)
