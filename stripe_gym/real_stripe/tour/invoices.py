"""One-off invoices and credit notes."""

from typing import Any

from stripe_gym.real_stripe.recorder import Created, Recorder
from stripe_gym.real_stripe.tour.common import new_clock, new_customer


def invoice(t: Recorder) -> None:
    customer = new_customer(t, new_clock(t))
    t.post(customer.path, balance=-300)
    item = t.post("/v1/invoiceitems", customer=customer.id, amount=4999, currency="usd")
    t.post(item.path, description="Design")
    rate = t.post("/v1/tax_rates", display_name="VAT", percentage=19, inclusive=True)
    coupon = t.post("/v1/coupons", id=t.unique("five"), amount_off=500, currency="usd")
    draft = t.post(
        "/v1/invoices",
        customer=customer.id,
        pending_invoice_items_behavior="include",
        default_tax_rates=[rate.id],
        discounts=[{"coupon": coupon.id}],
    )
    t.post(f"{draft.path}/add_lines", lines=[{"amount": 1000, "description": "Printing"}])
    line = t.get(f"{draft.path}/lines")["data"][0]
    t.post(f"{draft.path}/lines/{line['id']}", description="Rush order")
    t.post(f"{draft.path}/finalize")
    t.refused("POST", item.path, amount=1)
    t.refused("DELETE", draft.path)
    t.post(f"{draft.path}/pay")
    t.get("/v1/invoice_payments", invoice=draft.id)
    t.refused("POST", f"{draft.path}/pay")
    t.refused("POST", f"{draft.path}/void")
    t.get(f"{customer.path}/balance_transactions")


def unpaid_invoices(t: Recorder) -> None:
    customer = new_customer(t, new_clock(t), "pm_card_chargeCustomerFail")
    sent = _finalized(t, customer, collection_method="send_invoice", days_until_due=30)
    t.post(f"{sent.path}/send")
    t.post(f"{sent.path}/mark_uncollectible")
    t.post(f"{sent.path}/void")
    declined = _finalized(t, customer)
    t.refused("POST", f"{declined.path}/pay")
    t.post(f"{declined.path}/pay", paid_out_of_band=True)
    t.delete(t.post("/v1/invoices", customer=customer.id).path)


def credit_notes(t: Recorder) -> None:
    customer = new_customer(t, new_clock(t))
    bill = _finalized(t, customer)
    lines = [{"type": "custom_line_item", "description": "Late", "unit_amount": 700, "quantity": 1}]
    t.get("/v1/credit_notes/preview", invoice=bill.id, lines=lines)
    t.get("/v1/credit_notes/preview/lines", invoice=bill.id, lines=lines)
    note = t.post("/v1/credit_notes", invoice=bill.id, lines=lines, reason="order_change")
    t.get(f"{note.path}/lines")
    t.get(bill.path)
    t.post(f"{note.path}/void")
    t.post(f"{bill.path}/pay")
    t.refused("POST", "/v1/credit_notes", invoice=bill.id, amount=5001, refund_amount=5001)
    t.post("/v1/credit_notes", invoice=bill.id, amount=1500, refund_amount=1000, credit_amount=500)
    t.get(bill.path)
    t.get(customer.path)


def _finalized(t: Recorder, customer: Created, **terms: Any) -> Created:
    draft = t.post("/v1/invoices", customer=customer.id, currency="usd", **terms)
    t.post("/v1/invoiceitems", customer=customer.id, invoice=draft.id, amount=5000, currency="usd")
    t.post(f"{draft.path}/finalize")
    return draft
