import pytest


def test_an_invoice_from_draft_to_paid(shop, refusal, misfits):
    shop.api.invoice_items.create({"customer": shop.customer, "amount": 700})
    assert shop.invoice().total == 0
    invoice = shop.invoice(1000, -200, pending_invoice_items_behavior="include")
    assert shop.amounts(invoice) == [700, 1000, -200]
    invoices = shop.api.invoices
    assert invoices.finalize_invoice(invoice.id).number.endswith("-0001")
    late = {"customer": shop.customer, "invoice": invoice.id, "amount": 1}
    assert refusal(shop.api.invoice_items.create, late)["code"] == "invoice_not_editable"
    paid = invoices.pay(invoice.id, {"expand": ["payments.data.payment.payment_intent"]})
    assert paid.payments.data[0].payment.payment_intent.amount_received == paid.amount_paid == 1500
    assert misfits(shop.json(paid)) == []
    for action in (invoices.pay, invoices.void_invoice, invoices.delete):
        assert refusal(action, invoice.id)["status"] == 400


def test_a_declined_payment_leaves_the_invoice_open(open_shop, refusal):
    shop = open_shop(card="pm_card_chargeCustomerFail")
    assert refusal(shop.api.invoices.pay, shop.invoice(1000).id)["status"] == 402
    assert (shop.invoices()[0].status, shop.invoices()[0].attempt_count) == ("open", 1)


@pytest.mark.parametrize(
    ("inclusive", "exemption", "total", "tax"),
    [(False, "none", 1080, 180), (True, "none", 900, 150), (True, "exempt", 750, 0)],
)
def test_tax_comes_after_discounts(shop, inclusive, exemption, total, tax):
    shop.api.customers.update(shop.customer, {"tax_exempt": exemption})
    rate = shop.api.tax_rates.create(
        {"display_name": "VAT", "percentage": 20, "inclusive": inclusive}
    )
    coupon = shop.api.coupons.create({"percent_off": 10})
    invoice = shop.invoice(1000, default_tax_rates=[rate.id], discounts=[{"coupon": coupon.id}])
    assert (invoice.subtotal, invoice.total, invoice.total_taxes[0].amount) == (1000, total, tax)


def test_lines_are_added_edited_and_removed(shop):
    invoices, invoice = shop.api.invoices, shop.invoice()
    lines = [{"amount": amount} for amount in range(100, 1300, 100)]
    invoice = invoices.add_lines(invoice.id, {"lines": lines})
    assert (invoice.total, invoice.lines.has_more) == (7800, True)
    first, second = invoice.lines.data[:2]
    invoices.line_items.update(invoice.id, first.id, {"amount": 150})
    invoice = invoices.remove_lines(
        invoice.id, {"lines": [{"id": second.id, "behavior": "unassign"}]}
    )
    assert invoice.total == sum(line.amount for line in invoice.lines.auto_paging_iter()) == 7650
    pending = shop.api.invoice_items.list({"customer": shop.customer, "pending": True})
    assert [item.amount for item in pending] == [200]


def test_the_balance_is_applied_returned_and_carried(shop):
    customers, invoices = shop.api.customers, shop.api.invoices
    customers.update(shop.customer, {"balance": -300})
    invoice = invoices.finalize_invoice(shop.invoice(1000).id)
    assert (invoice.starting_balance, invoice.amount_due, invoice.ending_balance) == (-300, 700, 0)
    invoices.void_invoice(invoice.id)
    assert invoices.finalize_invoice(shop.invoice(320).id).status == "paid"
    entries = customers.balance_transactions.list(shop.customer).data[::-1]
    assert [(one.type, one.amount, one.ending_balance) for one in entries] == [
        ("adjustment", -300, -300),
        ("applied_to_invoice", 300, 0),
        ("unapplied_from_invoice", -300, -300),
        ("invoice_too_small", 320, 20),
    ]


def test_attached_payments_add_up(shop, refusal):
    invoices, card = shop.api.invoices, shop.use_card("pm_card_visa")
    invoice = invoices.finalize_invoice(shop.invoice(1000).id)
    params = {"currency": "usd", "customer": shop.customer, "payment_method": card}
    params["automatic_payment_methods"] = {"enabled": True, "allow_redirects": "never"}
    first = shop.api.payment_intents.create({**params, "amount": 400, "confirm": True})
    second = shop.api.payment_intents.create({**params, "amount": 600})
    assert invoices.attach_payment(invoice.id, {"payment_intent": first.id}).amount_remaining == 600
    assert refusal(invoices.attach_payment, invoice.id, {"payment_intent": first.id})["param"]
    assert invoices.attach_payment(invoice.id, {"payment_intent": second.id}).status == "open"
    shop.api.payment_intents.confirm(second.id)
    assert invoices.retrieve(invoice.id).status == "paid"
    payments = shop.api.invoice_payments.list({"invoice": invoice.id})
    assert [one.status for one in payments] == ["paid", "paid", "canceled"]


def test_a_revision_replaces_its_original(shop):
    invoices = shop.api.invoices
    original = invoices.finalize_invoice(shop.invoice(1000).id)
    revision = shop.invoice(200, from_invoice={"action": "revision", "invoice": original.id})
    assert invoices.finalize_invoice(revision.id).total == 1200
    assert invoices.retrieve(original.id).status == "void"


def test_credit_notes_before_and_after_payment(shop, refusal, misfits):
    notes, invoices = shop.api.credit_notes, shop.api.invoices
    invoice = invoices.finalize_invoice(shop.invoice(1000).id)
    notes.void_credit_note(notes.create({"invoice": invoice.id, "amount": 900}).id)
    assert notes.create({"invoice": invoice.id, "amount": 300}).type == "pre_payment"
    assert invoices.pay(invoice.id).amount_paid == 700
    line = {
        "type": "invoice_line_item",
        "invoice_line_item": invoice.lines.data[0].id,
        "amount": 500,
    }
    params = {"invoice": invoice.id, "lines": [line], "refund_amount": 400}
    assert refusal(notes.create, params)["status"] == 400
    note = notes.create({**params, "credit_amount": 100})
    assert misfits(shop.json(note)) == []
    assert shop.api.refunds.retrieve(note.refunds[0].refund).amount == 400
    assert shop.api.customers.retrieve(shop.customer).balance == -100
    assert refusal(notes.preview, {"invoice": invoice.id, "amount": 201})["param"] == "amount"


@pytest.mark.parametrize(("mode", "lines"), [("graduated", [500, 1000, 160]), ("volume", [560])])
def test_tiers(shop, mode, lines):
    tiers = [
        {"up_to": 5, "unit_amount": 100, "flat_amount": 1000},
        {"up_to": "inf", "unit_amount": 80},
    ]
    price = shop.api.prices.create(
        {"currency": "usd", "product": shop.product, "recurring": {"interval": "month"}}
        | {"billing_scheme": "tiered", "tiers_mode": mode, "tiers": tiers}
    )
    shop.subscribe(items=[{"price": price.id, "quantity": 7}])
    assert shop.amounts() == lines


@pytest.mark.parametrize(("formula", "total"), [("sum", 1200), ("count", 300), ("last", 200)])
def test_metered_usage_is_billed_in_arrears(shop, refusal, formula, total):
    billing = shop.api.billing
    meter = billing.meters.create(
        {"display_name": "Calls", "event_name": "call", "default_aggregation": {"formula": formula}}
    )

    def report(value, **more):
        payload = {"stripe_customer_id": shop.customer, "value": str(value)}
        return billing.meter_events.create({"event_name": "call", "payload": payload, **more})

    shop.subscribe(shop.price(100, usage_type="metered", meter=meter.id))
    assert shop.invoices() == []
    report(3), report(7), report(50, identifier="wrong")
    assert refusal(lambda: report(1, identifier="wrong"))["status"] == 400
    cancel = {"event_name": "call", "type": "cancel", "cancel": {"identifier": "wrong"}}
    billing.meter_event_adjustments.create(cancel)
    shop.go("2026-05-01T00:30")
    report(2, timestamp=shop.time("2026-04-30")), report(9)
    shop.go("2026-05-02")
    assert [one.total for one in shop.invoices()] == [total]
    april = {"start_time": shop.time("2026-04-01"), "end_time": shop.time("2026-05-01")}
    [summary] = billing.meters.event_summaries.list(meter.id, {"customer": shop.customer, **april})
    assert summary.aggregated_value * 100 == total


def test_a_preview_for_nobody_can_be_expanded(shop):
    coupon = shop.api.coupons.create({"percent_off": 50, "max_redemptions": 1})
    details = {"items": [{"price": shop.price(1000), "quantity": 3}]}
    preview = shop.api.invoices.create_preview(
        {"subscription_details": details, "discounts": [{"coupon": coupon.id}]}
        | {"expand": ["discounts"]}
    )
    assert (preview.total, preview.customer) == (1500, None)
    assert preview.discounts[0].source.coupon == coupon.id
    assert shop.api.coupons.retrieve(coupon.id).valid


def test_older_versions_have_their_own_shapes(open_shop, refusal):
    shop = open_shop(version="2023-10-16")
    coupon = shop.api.coupons.create({"percent_off": 10, "duration": "forever"})
    sub = shop.subscribe(1000, coupon=coupon.id, expand=["latest_invoice.payment_intent"])
    assert (sub.billing_mode.type, sub.discount.coupon.id) == ("classic", coupon.id)
    assert sub.current_period_end == shop.time("2026-05-01")
    assert sub.latest_invoice.payment_intent.invoice == sub.latest_invoice.id
    shop.go("2026-04-16")
    change = {"subscription_items": [{"id": sub["items"].data[0].id, "quantity": 2}]}
    upcoming = shop.raw(
        "get", "/v1/invoices/upcoming", customer=shop.customer, **change, subscription=sub.id
    )
    assert [line["amount"] for line in upcoming["lines"]["data"]] == [-450, 900, 2000]
    assert "id" not in upcoming
    assert shop.update(sub, billing_cycle_anchor="now").current_period_start == shop.time(
        "2026-04-16"
    )
    shop.options = {}
    assert refusal(shop.raw, "get", "/v1/invoices/upcoming")["status"] == 404
    assert refusal(lambda: shop.update(sub, coupon=coupon.id))["code"] == "parameter_unknown"


def test_the_upcoming_invoice_is_that_of_a_subscription_that_renews(open_shop):
    shop = open_shop(version="2024-06-20")
    shop.update(shop.subscribe(shop.price(500, "week")), cancel_at_period_end=True)
    shop.subscribe(shop.price(2000))
    assert shop.raw("get", "/v1/invoices/upcoming", customer=shop.customer)["total"] == 2000


def test_plans_usage_records_and_customer_coupons(open_shop):
    shop = open_shop(version="2024-06-20")
    terms = {"amount": 10, "currency": "usd", "interval": "month", "usage_type": "metered"}
    shop.raw("post", "/v1/plans", id="calls", product={"name": "Calls"}, **terms)
    coupon = shop.api.coupons.create({"percent_off": 50, "duration": "forever"})
    shop.raw("post", f"/v1/customers/{shop.customer}", coupon=coupon.id)
    sub = shop.subscribe(items=[{"plan": "calls"}])
    path = f"/v1/subscription_items/{sub['items'].data[0].id}"
    for report in ({"quantity": 900}, {"quantity": 30, "action": "set"}, {"quantity": 70}):
        shop.raw("post", f"{path}/usage_records", **report)
    shop.api.plans.delete("calls")
    shop.go("2026-05-02")
    assert [one.total for one in shop.invoices()] == [0, 500]
    summaries = shop.raw("get", f"{path}/usage_record_summaries")["data"]
    assert [one["total_usage"] for one in summaries] == [0, 100]
