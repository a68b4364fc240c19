"""What the tasks on a product in production have in common."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import ClassVar

from stripe_gym.envs.common.accounts import day_of
from stripe_gym.envs.common.templates import render, render_text
from stripe_gym.envs.products.installation import Installation
from stripe_gym.envs.products.live.books import Books, Holder
from stripe_gym.envs.products.live.histories import History, history_of
from stripe_gym.envs.products.live.production import staging_account
from stripe_gym.envs.products.live.traffic import Plan
from stripe_gym.envs.products.task import ProductTask
from stripe_gym.simulator import Account


class LiveTask(ProductTask):
    """Nothing but its text and its account needs the history, which takes a while to play."""

    production_tools: ClassVar[Sequence[str]] = ("run_in_production", "refresh_staging")

    def __init__(
        self, installation: Installation, past: Installation, plans: Sequence[Plan]
    ) -> None:
        """`past` has the code that served the months of `plans`."""
        self.served = past, plans
        page = render(__package__, "making-good.md", since=day_of(installation.company.start))
        page += installation.render('{% include "making-good.md" %}') + "\n"
        super().__init__(replace(installation, more_files={"handbook/making-good.md": page}))

    @cached_property
    def history(self) -> History:
        return history_of(*self.served)

    @cached_property
    def account(self) -> Account:
        return staging_account(self.installation, self.history.live)

    @property
    def setup(self) -> str:
        return ""

    def prepare(self) -> None:
        self.history  # noqa: B018

    def letter(self, books: Books, key: str, complaint: str) -> str:
        """From someone who is short."""
        party, currency = Holder.read(key)
        person = books.people.get(party, {"name": "a customer", "email": party})
        amount = self.installation.company.money(books.dues[key], currency)
        text = render_text(__package__, complaint, amount=amount).strip()
        return f"From {person['name']} <{person['email']}>: {text}"
