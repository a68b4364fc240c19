"""Customers, and what is saved on them."""

from stripe_gym.real_stripe.recorder import Recorder
from stripe_gym.real_stripe.tour.common import ADDRESS


def details(t: Recorder) -> None:
    email = f"{t.unique('buyer')}@example.com"
    customer = t.post("/v1/customers", email=email, address=ADDRESS, metadata={"a": "1", "b": "2"})
    t.post(customer.path, name="Test Buyer", address="", metadata={"a": ""})
    t.get("/v1/customers", email=email)

    tax_id = t.post(f"{customer.path}/tax_ids", type="us_ein", value="12-3456789")
    t.refused("POST", f"{customer.path}/tax_ids", type="eu_vat", value="wrong")
    t.get("/v1/tax_ids", owner={"type": "customer", "customer": customer.id})
    t.delete(tax_id.path)

    credit = t.post(f"{customer.path}/balance_transactions", amount=-500, currency="usd")
    t.post(credit.path, description="Goodwill")
    t.get(f"{customer.path}/balance_transactions")
    t.get(customer.path)

    t.delete(customer.path)
    t.get(customer.path)
    t.refused("POST", customer.path, name="Gone")


def payment_methods(t: Recorder) -> None:
    customer = t.post("/v1/customers")
    method = t.post("/v1/payment_methods", type="card", card={"token": "tok_mastercard"})
    t.refused("POST", "/v1/payment_methods/pm_card_chargeDeclined/attach", customer=customer.id)
    t.post(f"{method.path}/attach", customer=customer.id)
    t.post(method.path, billing_details={"name": "Test Buyer"})
    t.post(customer.path, invoice_settings={"default_payment_method": method.id})
    t.get(f"{customer.path}/payment_methods")
    t.post(f"{method.path}/detach")
    t.get(customer.path)
    t.refused("POST", f"{method.path}/attach", customer=customer.id)


def cards(t: Recorder) -> None:
    customer = t.post("/v1/customers")
    card = t.post(f"{customer.path}/sources", source="tok_visa")
    t.post(card.path, name="Test Buyer")
    t.get(f"{customer.path}/cards")
    t.get(customer.path, expand=["default_source"])
    t.delete(card.path)
    bank = {"country": "US", "routing_number": "110000000", "account_number": "000123456789"}
    t.get(t.post("/v1/tokens", bank_account=bank).path)


def keys(t: Recorder) -> None:
    customer = t.post("/v1/customers")
    components = {"payment_element": {"enabled": True}}
    t.post("/v1/customer_sessions", customer=customer.id, components=components)
    t.delete(t.post("/v1/ephemeral_keys", customer=customer.id).path)
