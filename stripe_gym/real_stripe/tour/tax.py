"""Stripe Tax."""

from stripe_gym.real_stripe.recorder import NotEnabled, Recorder

_BUYER = {"address": {"country": "DE", "postal_code": "10115"}, "address_source": "billing"}


def calculation(t: Recorder) -> None:
    if t.glance("/v1/tax/settings")["status"] != "active":
        raise NotEnabled(
            "Stripe Tax is not enabled on this account. Give it a head office in the Dashboard."
        )
    t.post(
        "/v1/tax/registrations",
        country="DE",
        country_options={"de": {"type": "oss_non_union"}},
        active_from="now",
    )
    line = {"amount": 1000, "reference": "L1", "tax_code": "txcd_10000000"}
    order = {"currency": "eur", "line_items": [line | {"tax_behavior": "exclusive"}]}
    t.refused("POST", "/v1/tax/calculations", **order)
    taxed = t.post("/v1/tax/calculations", **order, customer_details=_BUYER)
    t.get(f"{taxed.path}/line_items")
    sale = t.post(
        "/v1/tax/transactions/create_from_calculation",
        calculation=taxed.id,
        reference=t.unique("order"),
    )
    t.get(f"/v1/tax/transactions/{sale.id}/line_items")
    t.post(
        "/v1/tax/transactions/create_reversal",
        original_transaction=sale.id,
        mode="full",
        reference=t.unique("refund"),
    )
