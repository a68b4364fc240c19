"""What several scenarios start with."""

from typing import Any

from stripe_gym.real_stripe.other_data import METADATA_MARK
from stripe_gym.real_stripe.recorder import Created, Recorder

DAY = 24 * 60 * 60
START = 1_768_478_400  # Noon on 15 January 2026, where every test clock starts.
SITE = "https://example.com"
OURS = {METADATA_MARK: "tour"}
ADDRESS = {
    "line1": "1 Example Street",
    "city": "Seattle",
    "state": "WA",
    "postal_code": "98104",
    "country": "US",
}
# The default method of capture finishes its work in the background.
CARD_PAYMENT = {
    "currency": "usd",
    "allowed_payment_method_types": ["card"],
    "capture_method": "automatic",
}


def pay(t: Recorder, card: str = "pm_card_visa", **params: Any) -> Created:
    params = {**CARD_PAYMENT, "amount": 2000, "payment_method": card, "confirm": True, **params}
    return t.post("/v1/payment_intents", **params)


def new_clock(t: Recorder) -> Created:
    return t.post("/v1/test_helpers/test_clocks", frozen_time=START, name="Tour")


def new_customer(t: Recorder, clock: Created | None = None, card: str = "pm_card_visa") -> Created:
    return t.post(
        "/v1/customers",
        email="buyer@example.com",
        payment_method=card,
        invoice_settings={"default_payment_method": card},
        **({"test_clock": clock.id} if clock else {}),
    )


def monthly_price(t: Recorder, amount: int = 3100, **recurring: Any) -> Created:
    return t.post(
        "/v1/prices",
        currency="usd",
        unit_amount=amount,
        recurring={"interval": "month", **recurring},
        product_data={"name": f"Plan {amount}"},
    )


def subscribe(t: Recorder, customer: Created, price: Created, **params: Any) -> Created:
    return t.post("/v1/subscriptions", customer=customer.id, items=[{"price": price.id}], **params)


def has_data(page: dict[str, Any]) -> bool:
    return bool(page["data"])
