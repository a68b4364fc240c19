"""What is for sale, and Checkout's API. No page is opened, so no session is paid."""

from stripe_gym.real_stripe.recorder import Created, Recorder
from stripe_gym.real_stripe.tour.common import SITE, monthly_price

_TAX_RATE = {"display_name": "Sales tax", "percentage": 8.25, "inclusive": False}
_SHIPPING_RATE = {
    "display_name": "Post",
    "type": "fixed_amount",
    "fixed_amount": {"amount": 450, "currency": "usd"},
}


def products(t: Recorder) -> None:
    product = t.post("/v1/products", name="Mug", marketing_features=[{"name": "Large"}])
    usd, key = {"product": product.id, "currency": "usd"}, t.unique("mug")
    price = t.post("/v1/prices", **usd, unit_amount=1200, lookup_key=key)
    t.refused("POST", "/v1/prices", **usd, unit_amount=1300, lookup_key=key)
    t.post(
        "/v1/prices", **usd, unit_amount_decimal="12.5", lookup_key=key, transfer_lookup_key=True
    )
    t.get("/v1/prices", lookup_keys=[key])
    t.post(
        "/v1/prices",
        **usd,
        recurring={"interval": "month"},
        billing_scheme="tiered",
        tiers_mode="graduated",
        tiers=[{"up_to": 5, "unit_amount": 500}, {"up_to": "inf", "unit_amount": 300}],
        expand=["tiers"],
    )
    t.refused("POST", price.path, unit_amount=1)
    t.post(product.path, default_price=price.id)
    t.refused("POST", price.path, active=False)
    t.refused("DELETE", product.path)
    t.get("/v1/products", ids=[product.id], expand=["data.default_price"])

    plan = t.post("/v1/plans", **usd, amount=900, interval="year")
    t.get(f"/v1/prices/{plan.id}")
    t.delete(plan.path)
    t.delete(t.post("/v1/products", name="Unsold").path)


def discounts(t: Recorder) -> None:
    terms = {"id": t.unique("spring"), "percent_off": 25, "duration": "repeating"}
    coupon = t.post("/v1/coupons", **terms, duration_in_months=3)
    t.refused("POST", "/v1/coupons", **terms, duration_in_months=3)
    t.refused("POST", "/v1/coupons", amount_off=500)
    t.post(coupon.path, name="Spring")
    offer = {"promotion": {"type": "coupon", "coupon": coupon.id}, "code": t.unique("SPRING")}
    code = t.post("/v1/promotion_codes", **offer, max_redemptions=5)
    t.refused("POST", "/v1/promotion_codes", **offer)
    t.get("/v1/promotion_codes", code=offer["code"])
    t.delete(coupon.path)
    t.get(code.path)


def rates(t: Recorder) -> None:
    rate = t.post("/v1/tax_rates", **_TAX_RATE, country="US", state="TX")
    t.refused("POST", rate.path, percentage=9)
    t.post(rate.path, active=False)
    t.post(t.post("/v1/shipping_rates", **_SHIPPING_RATE).path, active=False)


def checkout_sessions(t: Recorder) -> None:
    coupon = t.post("/v1/coupons", id=t.unique("tenth"), percent_off=10)
    rate = t.post("/v1/tax_rates", **_TAX_RATE)
    line = {"price": _mug(t).id, "quantity": 3, "tax_rates": [rate.id]}
    session = t.post(
        "/v1/checkout/sessions",
        mode="payment",
        line_items=[line],
        discounts=[{"coupon": coupon.id}],
        shipping_options=[{"shipping_rate": t.post("/v1/shipping_rates", **_SHIPPING_RATE).id}],
        success_url=SITE + "/done?session={CHECKOUT_SESSION_ID}",
    )
    t.get(f"{session.path}/line_items")
    t.post(session.path, metadata={"order": "1"})
    t.post(f"{session.path}/expire")
    t.refused("POST", f"{session.path}/expire")

    customer = t.post("/v1/customers", email="buyer@example.com")
    monthly = {"line_items": [{"price": monthly_price(t).id, "quantity": 1}], "success_url": SITE}
    t.refused("POST", "/v1/checkout/sessions", mode="payment", **monthly)
    trial = {"subscription_data": {"trial_period_days": 7}, "customer": customer.id}
    t.post("/v1/checkout/sessions", mode="subscription", **monthly, **trial)
    t.get("/v1/checkout/sessions", customer=customer.id)
    t.post("/v1/checkout/sessions", mode="setup", currency="usd", success_url=SITE)


def payment_links(t: Recorder) -> None:
    line = {"price": _mug(t).id, "quantity": 1, "adjustable_quantity": {"enabled": True}}
    link = t.post("/v1/payment_links", line_items=[line])
    t.get(f"{link.path}/line_items")
    t.post(link.path, active=False, inactive_message="Sold out")


def _mug(t: Recorder) -> Created:
    return t.post("/v1/prices", currency="usd", unit_amount=1199, product_data={"name": "Mug"})
