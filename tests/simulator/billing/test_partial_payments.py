"""One invoice, paid by several PaymentIntents."""

import pytest

SENT = {"collection_method": "send_invoice", "days_until_due": 7}


@pytest.fixture
def shop(open_shop):
    return open_shop(card=None, clock=False)


def attach(shop, invoice_id, amount, *, confirm=True):
    params = {"amount": amount, "currency": "usd", "customer": shop.customer, "confirm": confirm}
    params |= {"payment_method": "pm_card_visa", "setup_future_usage": "off_session"}
    params["automatic_payment_methods"] = {"enabled": True, "allow_redirects": "never"}
    intent = shop.api.payment_intents.create(params)
    shop.api.invoices.attach_payment(invoice_id, {"payment_intent": intent.id})
    return intent


@pytest.mark.parametrize(
    ("params", "meanwhile"),
    [({"payment_behavior": "default_incomplete"}, "incomplete"), (SENT, "active")],
)
def test_a_first_invoice_is_paid_in_parts_and_renews_whole(shop, params, meanwhile):
    sub = shop.subscribe(1001, **params)
    if params is SENT:
        shop.api.invoices.finalize_invoice(sub.latest_invoice)
    attach(shop, sub.latest_invoice, 501)
    assert (shop.again(sub).status, shop.invoices()[0].amount_remaining) == (meanwhile, 500)
    card = attach(shop, sub.latest_invoice, 500).payment_method
    assert shop.again(sub).status == "active"
    assert (len(shop.events("invoice_payment.paid")), len(shop.events("invoice.paid"))) == (2, 1)
    shop.update(sub, collection_method="charge_automatically", default_payment_method=card)
    shop.go("2026-05-02")
    assert [(one.status, one.amount_paid) for one in shop.invoices()] == [("paid", 1001)] * 2


def test_a_part_payment_does_not_keep_a_subscription_from_expiring(shop):
    sub = shop.subscribe(1000, payment_behavior="default_incomplete")
    attach(shop, sub.latest_invoice, 400)
    shop.go("2026-04-03")
    assert (shop.again(sub).status, shop.invoices()[0].status) == ("incomplete_expired", "open")
    attach(shop, sub.latest_invoice, 600)
    assert (shop.again(sub).status, shop.invoices()[0].status) == ("incomplete_expired", "paid")


def test_an_excess_goes_to_the_customers_balance(shop):
    invoice = shop.api.invoices.finalize_invoice(shop.invoice(1000).id)
    for intent in [attach(shop, invoice.id, 600, confirm=False) for _ in range(3)]:
        shop.api.payment_intents.confirm(intent.id)
    entries = shop.api.customers.balance_transactions.list(shop.customer).data[::-1]
    assert [(one.type, one.amount) for one in entries] == [
        ("invoice_overpaid", -200),
        ("invoice_overpaid", -600),
    ]
    assert shop.invoices()[0].amount_overpaid == 800


def test_an_open_payment_must_be_cancelled_before_its_invoice_is_closed(shop, refusal):
    invoices = shop.api.invoices
    invoice = invoices.finalize_invoice(shop.invoice(1000).id)
    intent = attach(shop, invoice.id, 600, confirm=False)
    revision = {"from_invoice": {"action": "revision", "invoice": invoice.id}}
    assert intent.id in refusal(invoices.void_invoice, invoice.id)["message"]
    assert intent.id in refusal(invoices.mark_uncollectible, invoice.id)["message"]
    assert intent.id in refusal(invoices.create, revision)["message"]
    shop.api.payment_intents.cancel(intent.id)
    assert invoices.void_invoice(invoice.id).status == "void"
