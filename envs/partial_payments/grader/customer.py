"""One of the grader's customers, in a browser."""

import re
from collections.abc import Callable
from typing import NamedTuple

import stripe
from stripe.checkout import Session

from stripe_gym.envs.common.buyers import Buyer
from stripe_gym.envs.common.paying import CheckoutForm, checkout_form
from stripe_gym.envs.partial_payments.grader.books import Books, read_books
from stripe_gym.envs.partial_payments.grader.orders import Order
from stripe_gym.envs.partial_payments.terms import Terms
from stripe_gym.envs.saas import grading as steps
from stripe_gym.envs.saas.app import Saas
from stripe_gym.envs.saas.business import Plan
from stripe_gym.grading.trial import Trial
from stripe_gym.simulator.currency import major_units

# Long enough for the events that handlers cause in turn, and for one retry.
WEBHOOK_SECONDS = 90
_PATIENCE = 2


class Checkout(NamedTuple):
    form: CheckoutForm
    session: Session  # As it was when the page opened.

    @property
    def amount(self) -> int:
        return self.session.amount_total or 0

    @property
    def return_url(self) -> str:
        return (self.session.success_url or "").replace("{CHECKOUT_SESSION_ID}", self.session.id)


class Customer:
    def __init__(self, trial: Trial, saas: Saas, terms: Terms, order: Order) -> None:
        self.order = order
        self.visitor = trial.visitor()
        self.shown: list[Checkout] = []
        self._trial, self._saas, self._terms = trial, saas, terms

    def books(self, until: Callable[[Books], object] = lambda _: True) -> Books:
        """Once webhooks are delivered. The page, or a handler that answers early, gets time."""
        seen: list[Books] = []

        def look() -> object:
            self._trial.settle(WEBHOOK_SECONDS)
            seen.append(self.books_now())
            return until(seen[-1])

        for _ in range(_PATIENCE):
            if self.visitor.until(look):
                break
        return seen[-1]

    def books_now(self) -> Books:
        """With webhooks still held."""
        return read_books(self._trial, self._saas, self._terms, self.order.signup)

    def choose(self, plan: Plan) -> Checkout | None:
        return (
            self.checkout_on_show() if steps.choose_plan(self.visitor, self._saas, plan) else None
        )

    def open_dashboard(self) -> bool:
        return self.visitor.open(self._saas.names["dashboard_page"])

    def sees_amount(self, amount: int) -> bool:
        figure = f"{major_units(amount, self._saas.business.currency):,f}"
        pattern = re.escape(figure).replace(",", ",?")
        return self.visitor.sees(re.compile(rf"(?<![\d.,]){pattern}(?![.,]?\d)"))

    def go_on_paying(self) -> Checkout | None:
        """From the dashboard."""
        return (
            self.checkout_on_show() if self.visitor.click(self._terms.words["pay_next"]) else None
        )

    def pay(self, checkout: Checkout, card: str) -> Session:
        """Returns the session as it then is."""
        owner = self.order.signup.owner
        checkout.form.pay(Buyer(owner.email, owner.name), card)
        return self.session_now(checkout)

    def session_now(self, checkout: Checkout) -> Session:
        return self._trial.stripe.v1.checkout.sessions.retrieve(checkout.session.id)

    def come_back(self) -> None:
        """In a new browser."""
        self.visitor.close()
        self.visitor = self._trial.visitor()
        steps.log_in_by_request(self.visitor, self._saas, self.order.signup)

    def checkout_on_show(self) -> Checkout | None:
        form = checkout_form(self.visitor)
        if form is None:  # The app may be waiting for an event.
            self._trial.settle(WEBHOOK_SECONDS)
            form = checkout_form(self.visitor)
        if form is None or form.is_embedded:
            return None
        try:
            session = self._trial.stripe.v1.checkout.sessions.retrieve(form.session_id)
        except stripe.InvalidRequestError:
            return None
        if session.status != "open":
            return None
        self.shown.append(Checkout(form, session))
        return self.shown[-1]
