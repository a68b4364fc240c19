"""One company's copy of a product: the code that it has, the code that it should have, its past."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

from stripe_gym.envs.common.accounts import dotenv, finish_set_up, open_account, start_time
from stripe_gym.envs.common.templates import render, render_text
from stripe_gym.envs.products.company import Business, Company, Records
from stripe_gym.envs.products.faults import Fault, with_edits
from stripe_gym.envs.products.product import Product
from stripe_gym.grading.app_driver import sql_insert
from stripe_gym.grading.scorecard import holds
from stripe_gym.grading.trial import PORT
from stripe_gym.instance import Instance
from stripe_gym.simulator import Account

DATABASE = "var/app.db"
EVENT_TYPES = "config/stripe-events.txt"

_AGE_DAYS = 400
_PLATFORM = {"bin/dev": "dev", "handbook/platform.md": "platform.md"}


class Past(NamedTuple):
    account: Account
    records: Records

    @property
    def sql(self) -> str:
        return "BEGIN;{}COMMIT;".format("\n".join(sql_insert(*row) for row in self.records.rows))


@dataclass(frozen=True)
class Installation:
    instance: Instance
    product: Product
    company: Company
    faults: Sequence[Fault] = ()
    more_files: Mapping[str, str] = field(default_factory=dict)  # A task's own pages.

    @classmethod
    def draw(
        cls,
        instance: Instance,
        product: Product,
        features: Collection[str],
        missing: Collection[str] = (),
    ) -> Self:
        """The handbook has `features`. The starting code lacks those that are `missing`."""
        rng, module = instance.random("company"), product.module("business")
        business: Business = module.draw(instance.split, rng)
        rules = frozenset(each for each in module.POLICIES if rng.random() < 0.5)
        company = Company(
            *business,
            split=instance.split,
            start=start_time(instance),
            rules=rules,
            features=frozenset(features),
            built=frozenset(features).difference(missing),
        )
        return cls(instance, product, company)

    def with_faults(self, faults: Sequence[Fault]) -> Self:
        return replace(self, faults=faults)

    @property
    def possible_faults(self) -> list[Fault]:
        company = self.company
        allowed = (f for f in self.product.faults if company.split == "test" or not f.held_out)
        return [each for each in allowed if holds(each.when, company.built)]

    @cached_property
    def start(self) -> dict[str, str]:
        return self._workspace(self.company.built, self.faults)

    @cached_property
    def solved(self) -> dict[str, str]:
        return self.solved_but_for(())

    def solved_but_for(
        self, faults: Sequence[Fault], missing: Collection[str] = ()
    ) -> dict[str, str]:
        return self._workspace(self.company.features.difference(missing), faults)

    @property
    def webhook_secret(self) -> str:
        return f"whsec_{self.instance.key('webhook secret')[:32]}"

    @property
    def staff_token(self) -> str:
        return f"staff_{self.instance.key('staff token')[:32]}"

    @cached_property
    def dotenv(self) -> str:
        return dotenv(
            self._empty_account(),
            STRIPE_WEBHOOK_SECRET=self.webhook_secret,
            APP_SECRET=self.instance.key("app secret")[:40],
            STAFF_TOKEN=self.staff_token,
            APP_URL=f"http://localhost:{PORT}",
        )

    def past(self, stream: str, in_use: bool) -> Past:
        """Those of two streams have the same keys, and no customer or id in common."""
        account = self._empty_account().copy(self.instance.key(f"ids of {stream}"))
        rng = self.instance.random(f"records of {stream}")
        records = self.product.module("records").fill(self.company, account, rng, in_use)
        finish_set_up(account, self.instance)
        return Past(account, records)

    def render(self, text: str) -> str:
        return render_text(self.product.package, text, **self._context).strip()

    @property
    def _context(self) -> dict[str, Any]:
        return vars(self.company) | {"money": self.company.money}

    def _empty_account(self) -> Account:
        place = self.company.name, self.company.country, self.company.currency
        return open_account(self.instance, *place, age_days=_AGE_DAYS)

    def _workspace(self, features: Collection[str], faults: Sequence[Fault]) -> dict[str, str]:
        product, company = self.product, self.company
        # A policy's edits are right where the company has that rule, and a fault elsewhere.
        edited = (
            each
            for each in product.faults
            if holds(each.when, features) and (each in faults) != (each.policy in company.rules)
        )
        return with_edits(product.code(features), edited) | self._company_files

    @cached_property
    def _company_files(self) -> dict[str, str]:
        platform, package = Path(__file__).with_name("platform"), self.product.package
        pages = self.product.pages(self.company.features)
        return {
            **{path: render(package, path, **self._context) for path in pages},
            **{path: (platform / name).read_text("utf-8") for path, name in _PLATFORM.items()},
            "config/business.json": json.dumps(self.company.settings, indent=2) + "\n",
            ".env": self.dotenv,
            **self.more_files,
        }


def event_types(listing: str) -> list[str]:
    """Those in the text of `config/stripe-events.txt`."""
    return [word for line in listing.splitlines() for word in line.partition("#")[0].split()]
