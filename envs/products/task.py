"""What the tasks that are made from a product have in common."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar

from stripe_gym.envs.common.house_rules import with_house_rules
from stripe_gym.envs.common.templates import package_of, render
from stripe_gym.envs.products import scoring
from stripe_gym.envs.products.installation import (
    DATABASE,
    EVENT_TYPES,
    Installation,
    Past,
    event_types,
)
from stripe_gym.envs.products.product import PRODUCTS, Product, application_code
from stripe_gym.envs.products.schemas import MAKE_DATABASE
from stripe_gym.grading import Grade
from stripe_gym.instance import Instance
from stripe_gym.sandbox import Packages
from stripe_gym.simulator import Account
from stripe_gym.snapshot import Snapshot
from stripe_gym.staging import add_app_endpoint
from stripe_gym.task import Progress, Site

LEVELS = {"easy": 1, "medium": 5, "hard": 10}

_TELLING_LINE = 30  # A shorter one could be any file's.
_WRITES = re.compile(r"sed -i|perl -\w*i|>|\bwrite")


def level_of(instance: Instance) -> int:
    return int(instance.settings.get("level", LEVELS[instance.difficulty]))


def products_for(instance: Instance) -> list[Product]:
    """Consecutive seeds take these in turn."""
    allowed = [each for each in PRODUCTS.values() if instance.split == "test" or not each.held_out]
    if (name := instance.settings.get("product")) is None:
        return allowed
    if PRODUCTS[str(name)] not in allowed:
        raise ValueError(f"The product {name} is held out: it needs split='test'.")
    return [PRODUCTS[str(name)]]


def product_of(instance: Instance) -> Product:
    products = products_for(instance)
    return products[instance.seed % len(products)]


class _EveryProductsPackages:
    """A class attribute that reads the products only when `prepare` asks."""

    def __get__(self, *_: object) -> Sequence[Packages]:
        return [each.packages for each in PRODUCTS.values()]


class ProductTask:
    """A subclass draws an `Installation`, and calls `describe`."""

    category: ClassVar[str] = "product"
    needs_simulator = "it needs webhooks, hosted pages and copies of a live account"
    grader_revision: ClassVar[int] = 1
    settings: ClassVar[Mapping[str, Any]] = {"level": range(1, 11), "product": tuple(PRODUCTS)}
    all_packages = _EveryProductsPackages()

    private_accounts: Sequence[Account] = ()
    sites: Mapping[str, Site] = {}
    staging = True
    start_app = "sh bin/dev up"
    not_code = ("var",)

    def __init__(self, installation: Installation) -> None:
        self.installation, self.level = installation, level_of(installation.instance)
        self.packages = installation.product.packages
        self.info = {"level": self.level, "product": installation.product.name}

    def describe(self, steps: int, reading: float, **context: Any) -> None:
        """`reading` is the output allowed, as a share of the code and the handbook. 0 is any."""
        self.max_steps, allowance = steps, ""
        if reading:
            pages = [text for path, text in self.files.items() if path.startswith("handbook/")]
            size = sum(map(len, [*pages, *application_code(self.files).values()]))
            self.max_output = int(round(size * reading, -3))
            allowance = render(
                __package__, "reading.md.jinja", most=self.max_output, reading=reading
            )
        name = self.installation.company.name
        self._context = context | {"task": self, "name": name, "allowance": allowance.strip()}

    @cached_property
    def text(self) -> str:
        return with_house_rules(render(package_of(self), "task.md.jinja", **self._context))

    @property
    def files(self) -> Mapping[str, str]:
        return self.installation.start

    @cached_property
    def changes(self) -> dict[str, str]:
        """The files that the reference solution writes. It adds no test."""
        solved = self.installation.solved
        changed = (path for path, text in solved.items() if text != self.files.get(path))
        return {path: solved[path] for path in changed if not re.match("tests?/", path)}

    @cached_property
    def account(self) -> Account:
        account, types = self._past.account, event_types(self.files[EVENT_TYPES])
        add_app_endpoint(account, self.installation.webhook_secret, types)
        return account

    @property
    def setup(self) -> str:
        return f"{MAKE_DATABASE}\nsqlite3 -bail {DATABASE} <<'ROWS'\n{self._past.sql}\nROWS"

    def milestones(self, progress: Progress) -> dict[str, bool]:
        step = progress.last_step
        name, arguments, shown = ("", {}, "") if not step or step.is_error else step[:3]
        command = arguments.get("command", "")
        is_writing = name in ("write_file", "edit_file") or bool(_WRITES.search(command))
        target = arguments.get("path", command) if is_writing else ""
        return {
            "right_file_read": not self._lines.isdisjoint(map(str.strip, shown.splitlines())),
            "right_file_edited": any(path in target for path in self.changes),
            "app_started": progress.app_is_up,
            "stripe_called": progress.app_called(".*") > 0,
        }

    def grade(self, snapshot: Snapshot) -> Grade:
        return scoring.grade(self.installation, snapshot)

    @cached_property
    def _past(self) -> Past:
        return self.installation.past("the episode", in_use=True)

    @cached_property
    def _lines(self) -> set[str]:
        """Those that only the files in need of a change have."""
        inside: set[str] = set()
        outside: set[str] = set()
        for path, text in self.files.items():
            (inside if path in self.changes else outside).update(map(str.strip, text.splitlines()))
        return {line for line in inside - outside if len(line) >= _TELLING_LINE}
