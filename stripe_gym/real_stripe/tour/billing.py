"""Subscriptions. Those that prorate live on a test clock, so that amounts are exact."""

from stripe_gym.real_stripe.recorder import Created, Recorder
from stripe_gym.real_stripe.tour.common import (
    DAY,
    SITE,
    START,
    has_data,
    monthly_price,
    new_clock,
    new_customer,
    subscribe,
)


def plan_changes(t: Recorder) -> None:
    clock = new_clock(t)
    customer, basic, plus = new_customer(t, clock), monthly_price(t), monthly_price(t, 6200)
    subscription = subscribe(t, customer, basic, expand=["latest_invoice"])
    _advance(t, clock, days=10)
    upgrade = {"items": [{"id": subscription["items"]["data"][0]["id"], "price": plus.id}]}
    t.post(
        "/v1/invoices/create_preview", subscription=subscription.id, subscription_details=upgrade
    )
    t.post(
        subscription.path, **upgrade, proration_behavior="always_invoice", expand=["latest_invoice"]
    )

    seats = t.post("/v1/subscription_items", subscription=subscription.id, price=basic.id)
    t.post(seats.path, quantity=3, proration_behavior="none")
    t.get("/v1/invoiceitems", customer=customer.id, pending=True)
    t.delete(seats.path, proration_behavior="none")

    coupon = t.post("/v1/coupons", id=t.unique("half"), percent_off=50, duration="forever")
    t.post(subscription.path, discounts=[{"coupon": coupon.id}], expand=["discounts"])
    t.delete(f"{subscription.path}/discount")
    t.post(subscription.path, pause_collection={"behavior": "void"})
    t.post(subscription.path, pause_collection="", cancel_at_period_end=True)
    t.delete(subscription.path)
    t.refused("POST", subscription.path, cancel_at_period_end=False)
    t.get("/v1/subscriptions", customer=customer.id, status="all")


def trial(t: Recorder) -> None:
    clock = new_clock(t)
    customer = t.post("/v1/customers", test_clock=clock.id)
    pausing = {"end_behavior": {"missing_payment_method": "pause"}}
    subscription = subscribe(
        t, customer, monthly_price(t), trial_period_days=7, trial_settings=pausing
    )
    _advance(t, clock, days=8)
    t.get(subscription.path)
    card = t.post("/v1/payment_methods/pm_card_visa/attach", customer=customer.id)
    t.post(customer.path, invoice_settings={"default_payment_method": card.id})
    t.post(f"{subscription.path}/resume")


def unpaid_start(t: Recorder) -> None:
    customer, price = new_customer(t, new_clock(t), "pm_card_chargeCustomerFail"), monthly_price(t)
    subscribe(t, customer, price, expand=["latest_invoice"])
    subscribe(t, customer, price, payment_behavior="default_incomplete")
    terms = {"items": [{"price": price.id}], "payment_behavior": "error_if_incomplete"}
    t.refused("POST", "/v1/subscriptions", customer=customer.id, **terms)


def schedule(t: Recorder) -> None:
    clock = new_clock(t)
    customer, month = new_customer(t, clock), {"interval": "month", "interval_count": 1}
    prices = monthly_price(t), monthly_price(t, 6200)
    phases = [{"items": [{"price": price.id}], "duration": month} for price in prices]
    plan = t.post(
        "/v1/subscription_schedules", customer=customer.id, start_date=START, phases=phases
    )
    _advance(t, clock, days=32)
    t.get(plan.path, expand=["subscription"])
    t.post(plan.path, end_behavior="cancel")
    t.post(f"{plan.path}/release")
    t.refused("POST", f"{plan.path}/cancel")
    again = t.post("/v1/subscription_schedules", from_subscription=plan["subscription"])
    t.post(f"{again.path}/cancel", invoice_now=False, prorate=False)


def renewal(t: Recorder) -> None:
    clock = new_clock(t)
    customer = new_customer(t, clock)
    subscription = subscribe(t, customer, monthly_price(t))
    t.refused("POST", f"{clock.path}/advance", frozen_time=START - DAY)
    t.refused("POST", f"{clock.path}/advance", frozen_time=START + 100 * DAY)
    _advance(t, clock, days=31)
    t.get(subscription.path, expand=["latest_invoice"])  # A draft, for an hour.
    _advance(t, clock, days=32)
    t.get("/v1/invoices", subscription=subscription.id)
    t.get(clock.path)
    t.delete(clock.path)
    t.refused("GET", clock.path)


def failed_renewal(t: Recorder) -> None:
    """It ends before the first retry, whose time is a setting of the account."""
    clock = new_clock(t)
    customer = new_customer(t, clock, "pm_card_chargeCustomerFail")
    subscription = subscribe(t, customer, monthly_price(t), trial_period_days=3)
    t.post(f"{clock.path}/advance", frozen_time=START + 3 * DAY + DAY // 12)
    invoice = t.get(subscription.path)["latest_invoice"]
    card = t.post("/v1/payment_methods/pm_card_visa/attach", customer=customer.id)
    t.post(f"/v1/invoices/{invoice}/pay", payment_method=card.id)
    t.until(subscription.path, lambda subscription: subscription["status"] == "active")


def portal(t: Recorder) -> None:
    customer = new_customer(t, new_clock(t))
    subscription = subscribe(t, customer, monthly_price(t))
    features = {"invoice_history": {"enabled": True}, "subscription_cancel": {"enabled": True}}
    configuration = t.post("/v1/billing_portal/configurations", features=features)
    t.post(configuration.path, default_return_url=SITE)
    visit = {"customer": customer.id, "configuration": configuration.id}
    t.post("/v1/billing_portal/sessions", **visit)
    flow = {"type": "subscription_cancel", "subscription_cancel": {"subscription": subscription.id}}
    t.post("/v1/billing_portal/sessions", **visit, flow_data=flow)
    t.refused(
        "POST", "/v1/billing_portal/sessions", configuration=configuration.id, customer="cus_0"
    )


def entitlements(t: Recorder) -> None:
    named = {"name": "Exports", "lookup_key": t.unique("exports")}
    feature, price = t.post("/v1/entitlements/features", **named), monthly_price(t)
    t.refused("POST", "/v1/entitlements/features", **named)
    features = f"/v1/products/{price['product']}/features"
    included = t.post(features, entitlement_feature=feature.id)
    t.get(features)
    customer, active = new_customer(t, new_clock(t)), "/v1/entitlements/active_entitlements"
    subscription = subscribe(t, customer, price)
    t.until(active, has_data, customer=customer.id)
    t.delete(subscription.path)
    t.until(active, lambda page: not page["data"], customer=customer.id)
    t.delete(included.path)


def _advance(t: Recorder, clock: Created, days: int) -> None:
    t.post(f"{clock.path}/advance", frozen_time=START + days * DAY)
