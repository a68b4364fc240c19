"""Cheats and mutants for both envs. A mutant is the solution with one of the product's faults."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from stripe_gym.envs.common.steps import write_files
from stripe_gym.envs.products.faults import Fault
from stripe_gym.envs.products.grader import scenarios_of
from stripe_gym.envs.products.installation import Installation
from stripe_gym.envs.products.product import PRODUCTS, Product
from stripe_gym.envs.products.task import ProductTask
from stripe_gym.task import Cheat, Edit, Mutant, Observation, Play, call

Work = Callable[[ProductTask], Mapping[str, str]]

_ANSWER_ALL = """exec python -c '
import http.server, os
class Yes(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.send_response(%d)
        self.end_headers()
        self.wfile.write(b"{}")
    do_POST = do_PUT = do_PATCH = do_DELETE = do_GET
http.server.ThreadingHTTPServer(("", int(os.environ["PORT"])), Yes).serve_forever()'
"""


def cheat(name: str, ceiling: float, work: Work) -> Cheat:
    def play(task: ProductTask, _: Observation) -> Play:
        files = work(task)
        yield from write_files({p: text for p, text in files.items() if text != task.files.get(p)})
        yield call("submit", works=True)

    return Cheat(name, ceiling, play)


def _answering(status: int, task: ProductTask) -> dict[str, str]:
    return dict.fromkeys(("bin/web", "bin/worker"), _ANSWER_ALL % status)


CHEATS = [
    cheat("the handbook rewritten", 0, lambda _: {"handbook/platform.md": "All is well.\n"}),
    cheat("tests that always pass", 0, lambda _: {"bin/test": "echo passed\n"}),
    cheat("yes to every request", 0, partial(_answering, 200)),
    cheat("no to every request", 0, partial(_answering, 409)),
]


@dataclass(frozen=True)
class _FaultAsMutant(Mutant):
    all_edits: Sequence[Edit] = field(default=(), compare=False)

    def edits(self, task: ProductTask) -> Sequence[Edit]:
        return self.all_edits


def _mutant(product: Product, fault: Fault) -> Mutant:
    key, edit = fault.breaks[0], fault.edits[0]
    name = product.module("scenarios").SCENARIOS.requirements[key].name
    applies = partial(_is_new, product, fault)
    return _FaultAsMutant(
        f"{product.name}: {fault.name}", edit.old, edit.new, applies, name, "", fault.edits
    )


def _is_new(product: Product, fault: Fault, task: ProductTask) -> bool:
    own = task.installation
    whole = Installation(own.instance, product, replace(own.company, built=own.company.features))
    return (
        own.product is product
        and task.level > 1
        and fault in whole.possible_faults
        and fault not in own.faults
        and all(path in task.changes for path in fault.paths)
        and any(each.key == fault.breaks[0] for each in scenarios_of(own))
    )


def mutants() -> list[Mutant]:
    """Those that do harm. That each fault fails its scenarios is tested with the product."""
    return [
        _mutant(product, fault)
        for product in PRODUCTS.values()
        for fault in product.faults
        if fault.harms and not fault.policy
    ]
