"""What customers, staff and banks do with money in a random history."""

from stripe_gym.envs.products.subscriptions.history_books import Invoice, require
from stripe_gym.envs.products.subscriptions.history_driver import Driver
from stripe_gym.envs.products.subscriptions.scenarios.amounts import percent, with_tax
from stripe_gym.envs.products.subscriptions.scenarios.answers import same
from stripe_gym.simulator.payments import outside


def spoil_card(d: Driver) -> None:
    d.model.card_works = not d.model.card_works
    d.story.append("the bank accepts the card" if d.model.card_works else "the bank declines it")
    d.g.decline(d.c, None if d.model.card_works else "insufficient_funds")


def replace_card(d: Driver) -> None:
    def rule() -> None:
        d.model.card_works = d.model.has_new_card = True

    d.c.card = d.g.new_card()
    d.request("PUT /api/card", {"payment_method": d.c.card}, rule)


def open_portal(d: Driver) -> None:
    d.request("POST /api/portal", {}, lambda: None)


def give_credit(d: Driver) -> None:
    amount = d.g.pick((d.rng.randint(1, 3000), d.rng.randint(3000, 30_000)))

    def rule() -> None:
        d.model.credit += amount

    d.request(
        f"POST {d.c.path}/credit", {"amount": amount, "reason": "Goodwill"}, rule, has_key=True
    )


def close_invoice(d: Driver) -> None:
    model, invoice = d.model, d.g.pick(d.model.having("open", "uncollectible"))

    def pay() -> None:
        require(model.card_works, "card_declined")
        model.charge(invoice)

    def write_off() -> None:
        require(invoice.status == "open", "not_open")
        model.write_off(invoice)

    path = f"/api/invoices/{invoice.shown['id']}"
    rules = {
        f"POST {path}/pay": pay,
        f"POST /staff{path}/transfer": lambda: model.mark_paid(invoice, "transfer"),
        f"POST /staff{path}/void": lambda: model.void(invoice),
        f"POST /staff{path}/write-off": write_off,
    }
    route = d.g.pick(rules)
    d.request(route, {}, rules[route])


def pay_on_stripe(d: Driver) -> None:
    invoice = d.g.pick(d.model.having("open", "uncollectible"))
    d.story.append(f"{invoice.shown['number']} is paid on Stripe")
    d.g.pay_on_stripe(d.c, invoice.shown)
    d.model.card_works = True
    d.model.mark_paid(invoice, "card")


def issue_credit_note(d: Driver) -> None:
    invoice, to = d.g.pick(d.model.having("paid")), d.g.pick(("original", "original", "credit"))
    most = max(invoice.creditable, 1)
    amount = d.g.pick((most, most + 1, d.rng.randint(1, most), d.rng.randint(1, most)))

    def rule() -> None:
        require(amount <= invoice.creditable, "too_much")
        d.model.give_back(invoice, amount, to)

    route = f"POST /staff/api/invoices/{invoice.shown['id']}/credit-notes"
    d.request(route, {"amount": amount, "reason": "As agreed", "to": to}, rule, has_key=True)


def card_payments(d: Driver) -> list[Invoice]:
    paid = (each for each in d.model.having("paid") if each.paid_by == "card")
    return [each for each in paid if each.creditable and each.money_left]


def refund_in_dashboard(d: Driver) -> None:
    invoice = d.g.pick(card_payments(d))
    amount, fails = d.rng.randint(1, invoice.money_left), d.rng.random() < 0.4
    d.story.append(f"a Dashboard refund of {amount}{', which fails' * fails}")
    refund = d.g.refund_in_dashboard(_payment(d, invoice), amount)
    invoice.refunds.append(amount)
    if fails:
        d.g.outside(outside.fail_refund, refund["id"])
        d.model.fail_refund(invoice)


def charge_back(d: Driver) -> None:
    invoice, is_won = d.g.pick(card_payments(d)), d.rng.random() < 0.5
    amount = d.rng.randint(1, invoice.money_left)
    d.story.append(f"a chargeback of {amount}, {'won' if is_won else 'lost'}")
    dispute = d.g.outside(outside.open_dispute, _payment(d, invoice), amount)
    if d.rng.random() < 0.5:
        d.deliver(all_of_them=True)
        d.g.no_access(d.c)
    d.g.outside(outside.close_dispute, dispute["id"], won=is_won)
    if not is_won:
        invoice.charged_back = amount
        d.model.end()
        d.model.issue("fee", 0, d.settings["dispute_fee"])


def top_up(d: Driver) -> None:
    amount = d.rng.randint(d.settings["topup_minimum"], 30_000)
    body = {"amount": amount}
    made = d.request("POST /api/topups", body, lambda: d.model.top_up(amount), has_key=True)
    if made and d.rng.random() < 0.4:
        route = f"POST /staff/api/topups/{made['id']}/refund"
        d.request(route, {}, lambda: d.model.refund_top_up(amount))


def order_service(d: Driver) -> None:
    model, when = d.model, d.g.pick(("now", "next_invoice"))
    code, quantity = d.g.pick(sorted(d.settings["services"])), d.rng.randint(1, 3)
    amount = d.settings["services"][code]["price"] * quantity

    def order() -> None:
        if when == "now":
            model.issue("service", 0, amount, is_purchase=True)
        else:
            require(model.live and model.live.status == "active", "not_active")
            assert model.live
            model.live.ordered += amount

    def cancel() -> None:
        if when == "now":
            rest = amount - percent(amount, d.settings["service_cancel_percent"])
            model.give_back(model.invoices[-1], with_tax(rest, model.rate))
        elif model.live:
            model.live.ordered -= amount

    body = {"code": code, "quantity": quantity, "when": when}
    made = d.request("POST /api/services", body, order, has_key=True)
    if made and d.rng.random() < 0.3:
        d.request(f"POST /api/services/{made['id']}/cancel", {}, cancel)


def declare_outage(d: Driver) -> None:
    """Only one a history is left standing, so that the month's limit does not bind."""
    model, sub, (minutes, share) = d.model, d.model.live, d.settings["outage_tiers"][0]
    has_sla = sub and (sub.terms.plan == "business" or sub.addons.get("priority"))
    qualifies = has_sla and model.has_access and sub and sub.status != "trialing"
    amount = percent(model.monthly_value(sub), share) if sub and qualifies else 0
    is_first = not any("outages" in step for step in d.story)

    def change_credit(sign: int) -> None:
        model.credit += sign * amount

    body = {"ref": f"INC-{len(d.story)}", "day": model.today, "minutes": minutes}
    outage = d.request("POST /staff/api/outages", body, lambda: change_credit(1))
    same("the outage's total", outage["total"], amount)
    if not is_first:
        d.request(f"POST /staff/api/outages/{outage['id']}/withdraw", {}, lambda: change_credit(-1))


def _payment(d: Driver, invoice: Invoice) -> str:
    found = d.g.objects("invoice_payment", invoice=invoice.shown["stripe_invoice"], status="paid")
    return str(found[0]["payment"]["payment_intent"])
