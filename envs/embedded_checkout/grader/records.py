"""What Stripe and the database hold. An object that is missing or deleted reads as empty."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from stripe import StripeError, StripeObject

from stripe_gym.envs.saas.app import Saas
from stripe_gym.envs.saas.business import Plan, Signup
from stripe_gym.envs.saas.grading import TeamRow, team_row
from stripe_gym.grading.trial import Trial

Json = dict[str, Any]

_NO_ROW = TeamRow(None, None, None, None, None, None)


class Records:
    def __init__(self, trial: Trial, saas: Saas) -> None:
        self.saas = saas
        self._trial, self._api = trial, trial.stripe.v1

    def row(self, signup: Signup) -> TeamRow:
        return team_row(self._trial, self.saas, signup) or _NO_ROW

    def column(self, name: str, signup: Signup) -> list[Any]:
        """The team's value, as a list that is empty if there is no such column."""
        n = self.saas.names
        team = f"SELECT {n['team_id']} FROM users WHERE email = '{signup.owner.email}'"
        sql = f"SELECT {name} AS value FROM {n['teams']} WHERE id = ({team})"
        rows = self._trial.query(self.saas.database, sql) or []
        return [row.get("value") for row in rows if isinstance(row, dict)]

    def session(self, session_id: str) -> Json:
        return _read(self._api.checkout.sessions.retrieve, session_id, "line_items")

    def subscription(self, subscription_id: str | None) -> Json:
        return _read(self._api.subscriptions.retrieve, subscription_id)

    def customer(self, customer_id: str | None) -> Json:
        return _read(self._api.customers.retrieve, customer_id)

    def promotion_code(self, code_id: str | None) -> Json:
        return _read(self._api.promotion_codes.retrieve, code_id)

    def coupon(self, coupon_id: str | None) -> Json:
        return _read(self._api.coupons.retrieve, coupon_id, "applies_to")

    def product(self, plan: Plan) -> str | None:
        return _read(self._api.prices.retrieve, plan.price).get("product")

    def active_codes(self) -> list[str]:
        return [code.id for code in self._api.promotion_codes.list({"active": True})]

    def subscription_count(self, customer_id: str) -> int:
        with suppress(StripeError):
            return len(self._api.subscriptions.list({"customer": customer_id}).data)
        return 0

    def cancel(self, subscription_id: str) -> None:
        with suppress(StripeError):
            self._api.subscriptions.cancel(subscription_id)

    def bills(self, items: Json | None, plan: Plan, signup: Signup) -> bool:
        """Whether a session's or a subscription's items are the plan, monthly, for each seat."""
        lines = (items or {}).get("data", [])
        if len(lines) != 1:
            return False
        price, recurring = lines[0]["price"], lines[0]["price"]["recurring"] or {}
        return (
            (price["unit_amount"], price["currency"]) == (plan.amount, self.saas.business.currency)
            and (recurring.get("interval"), recurring.get("interval_count")) == ("month", 1)
            and lines[0].get("quantity") == signup.seats
        )


def _read(retrieve: Callable[..., StripeObject], object_id: str | None, *expand: str) -> Json:
    with suppress(StripeError):
        if object_id:
            return retrieve(object_id, {"expand": list(expand)}).to_dict(for_json=True)
    return {}
