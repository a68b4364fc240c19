"""Billing for usage."""

from stripe_gym.real_stripe.recorder import Created, Recorder
from stripe_gym.real_stripe.tour.common import (
    DAY,
    START,
    monthly_price,
    new_clock,
    new_customer,
    subscribe,
)


def meter(t: Recorder) -> None:
    clock, calls = new_clock(t), _new_meter(t)
    customer, name = new_customer(t, clock), calls["event_name"]
    price = monthly_price(t, 3, usage_type="metered", meter=calls.id)
    subscription = subscribe(t, customer, price)
    t.post(f"{clock.path}/advance", frozen_time=START + DAY)
    event = {"event_name": name, "timestamp": START + DAY - 600}
    used = {"payload": {"stripe_customer_id": customer.id, "value": "40"}}
    t.post("/v1/billing/meter_events", **event, **used, identifier=t.unique("first"))
    t.refused("POST", "/v1/billing/meter_events", **event, **used, identifier=t.unique("first"))
    t.refused("POST", "/v1/billing/meter_events", **event, payload={"value": "1"})
    t.until(
        f"{calls.path}/event_summaries",
        lambda page: any(one["aggregated_value"] for one in page["data"]),
        customer=customer.id,
        start_time=START,
        end_time=START + DAY,
    )
    t.post("/v1/invoices/create_preview", subscription=subscription.id)
    cancel = {"type": "cancel", "cancel": {"identifier": t.unique("first")}}
    t.post("/v1/billing/meter_event_adjustments", event_name=name, **cancel)
    t.post(calls.path, display_name="API calls")
    t.post(f"{calls.path}/deactivate")


def credit_grants(t: Recorder) -> None:
    customer, scope = new_customer(t, new_clock(t)), {"scope": {"price_type": "metered"}}
    grant = t.post(
        "/v1/billing/credit_grants",
        customer=customer.id,
        amount={"type": "monetary", "monetary": {"currency": "usd", "value": 1000}},
        applicability_config=scope,
        category="promotional",
    )
    of_grant = {"type": "credit_grant", "credit_grant": grant.id}
    t.get("/v1/billing/credit_balance_summary", customer=customer.id, filter=of_grant)
    t.post(f"{grant.path}/void")
    t.get("/v1/billing/credit_balance_transactions", customer=customer.id)


def meter_events_v2(t: Recorder) -> None:
    event = {"event_name": _new_meter(t)["event_name"]}
    payload = {"stripe_customer_id": t.post("/v1/customers").id, "value": "5"}
    t.post("/v2/billing/meter_events", **event, payload=payload, identifier=t.unique("first"))
    cancel = {"type": "cancel", "cancel": {"identifier": t.unique("first")}}
    t.post("/v2/billing/meter_event_adjustments", **event, **cancel)
    t.refused("POST", "/v2/billing/meter_events", **event)
    t.post("/v2/billing/meter_event_session")


def usage_records(t: Recorder) -> None:
    t = t.using(stripe_version="2024-06-20")
    price = monthly_price(t, 3, usage_type="metered")
    subscription = subscribe(t, new_customer(t, new_clock(t)), price)
    item = f"/v1/subscription_items/{subscription['items']['data'][0]['id']}"
    t.post(f"{item}/usage_records", quantity=40, timestamp=START)
    t.get(f"{item}/usage_record_summaries")


def _new_meter(t: Recorder) -> Created:
    named = {"display_name": "Calls", "event_name": t.unique("calls")}
    return t.post("/v1/billing/meters", **named, default_aggregation={"formula": "sum"})
