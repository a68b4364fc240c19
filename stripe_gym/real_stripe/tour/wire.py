"""What all endpoints share: errors, idempotency, pages, search and API versions."""

from stripe_gym.real_stripe.recorder import Recorder
from stripe_gym.real_stripe.tour.common import (
    has_data,
    monthly_price,
    new_clock,
    new_customer,
    pay,
    subscribe,
)

_OLD_VERSIONS = ("2020-08-27", "2022-11-15", "2024-06-20", "2025-03-31.basil", "2025-09-30.clover")


def errors(t: Recorder) -> None:
    t.refused("GET", "/v1/nothing")
    t.refused("GET", "/v1/customers/cus_0")
    t.refused("POST", "/v1/customers", colour="red")
    t.refused("POST", "/v1/customers", email="no address")
    t.refused("POST", "/v1/customers", tax_exempt="sometimes")
    t.refused("POST", "/v1/customers", metadata={"k" * 41: "too long"})
    t.refused("POST", "/v1/customers", expand=["nothing"])
    t.refused("POST", "/v1/products")
    t.refused("POST", "/v1/products", name="")
    t.refused("POST", "/v1/products", name="Mug", active="perhaps")
    t.refused("POST", "/v1/payment_intents", amount="12.50", currency="usd")
    t.refused("POST", "/v1/payment_intents", amount=2000, currency="xyz")
    t.refused("POST", "/v1/payment_intents", amount=2000, currency="usd", customer="cus_0")
    t.refused(
        "POST", "/v1/subscriptions", customer=t.post("/v1/customers").id, items=[{"price": "p"}]
    )


def idempotency(t: Recorder) -> None:
    once = t.using(idempotency_key=t.unique("once"))
    once.post("/v1/customers", name="First")
    once.post("/v1/customers", name="First")
    once.refused("POST", "/v1/customers", name="Second")
    once.refused("POST", "/v1/products", name="First")

    # A refusal of the parameters leaves the key free. One that comes later does not.
    free = t.using(idempotency_key=t.unique("free"))
    free.refused("POST", "/v1/customers", colour="red")
    free.post("/v1/customers")
    spent = t.using(idempotency_key=t.unique("spent"))
    spent.refused("POST", "/v1/payment_intents", amount=1, currency="usd")
    spent.refused("POST", "/v1/payment_intents", amount=2000, currency="usd")


def pagination(t: Recorder) -> None:
    product = t.post("/v1/products", name="Mug")
    usd = {"product": product.id, "currency": "usd"}
    for amount in range(100, 500, 100):
        t.post("/v1/prices", **usd, unit_amount=amount)
    first = t.get("/v1/prices", **usd, limit=3)["data"]
    last = t.get("/v1/prices", **usd, limit=3, starting_after=first[-1]["id"])["data"]
    t.get("/v1/prices", **usd, limit=2, ending_before=last[0]["id"], expand=["data.product"])
    t.get("/v1/prices", **usd, limit=0)
    t.refused("GET", "/v1/prices", starting_after=first[0]["id"], ending_before=last[0]["id"])
    t.refused("GET", "/v1/prices", starting_after="price_0")


def search(t: Recorder) -> None:
    tag = {"tour": t.unique("run")}
    query = f"metadata['tour']:'{tag['tour']}'"
    t.post("/v1/customers", name="Test Buyer", metadata=tag)
    t.post("/v1/products", name="Blue mug", metadata=tag)
    pay(t, metadata=tag)
    t.until("/v1/customers/search", has_data, query=query)
    t.until("/v1/products/search", has_data, query=f"{query} AND name~'mug'")
    t.until("/v1/payment_intents/search", has_data, query=f"{query} AND amount>1000")
    t.get("/v1/payment_intents/search", query=f"{query} AND -status:'succeeded'")
    t.refused("GET", "/v1/customers/search", query="colour:'red'")
    t.refused("GET", "/v1/customers/search", query="name:'a' AND name:'b' OR name:'c'")


def old_payments(t: Recorder) -> None:
    intent = t.using(stripe_version=_OLD_VERSIONS[0]).post(
        "/v1/payment_intents",
        amount=2000,
        currency="usd",
        payment_method_types=["card"],
        payment_method="pm_card_visa",
        confirm=True,
    )
    for version in _OLD_VERSIONS[1:]:
        t.using(stripe_version=version).get(intent.path, expand=["latest_charge"])
    t.using(stripe_version="2019-13-45").refused("GET", intent.path)


def old_billing(t: Recorder) -> None:
    old = t.using(stripe_version="2024-06-20")
    coupon = old.post("/v1/coupons", id=t.unique("tenth"), percent_off=10, duration="forever")
    customer = new_customer(old, new_clock(old))
    subscription = subscribe(old, customer, monthly_price(old), coupon=coupon.id)
    old.get("/v1/invoices/upcoming", customer=customer.id)
    t.refused("GET", "/v1/invoices/upcoming", customer=customer.id)
    for version in _OLD_VERSIONS:
        t.using(stripe_version=version).get(subscription.path, expand=["latest_invoice"])
