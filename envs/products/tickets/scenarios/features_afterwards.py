"""Memberships, credit, codes, extras, links and debits, after their money has moved."""

from stripe_gym.envs.common.accounts import DAY, HOUR
from stripe_gym.envs.common.buyers import CHALLENGED_CARD, DECLINED_CARD
from stripe_gym.envs.products.tickets.scenarios import banks
from stripe_gym.envs.products.tickets.scenarios.bank_debits import debit, fail_debit
from stripe_gym.envs.products.tickets.scenarios.callers import check, column, same
from stripe_gym.envs.products.tickets.scenarios.extras import make_extra, units_of
from stripe_gym.envs.products.tickets.scenarios.feature_steps import RESALE_PRICE, proceeds, resell
from stripe_gym.envs.products.tickets.scenarios.gift_credit import (
    buy_gift,
    buy_with_credit,
    expect_balance,
    grant,
)
from stripe_gym.envs.products.tickets.scenarios.grader import MINUTE, TicketGrader
from stripe_gym.envs.products.tickets.scenarios.memberships import member, member_bill
from stripe_gym.envs.products.tickets.scenarios.old_records import old_buyer, old_tier
from stripe_gym.envs.products.tickets.scenarios.payment_links import make_link, pay_link
from stripe_gym.envs.products.tickets.scenarios.promo_codes import make_promo
from stripe_gym.envs.products.tickets.scenarios.resale import list_ticket
from stripe_gym.envs.products.tickets.scenarios.waitlist import expect_entries
from stripe_gym.grading import Scenarios
from stripe_gym.simulator.payments import outside

SCENARIOS = Scenarios[TicketGrader]()


@SCENARIOS.add(
    "a lost dispute over an earlier term leaves the current one, and stops the next",
    when="memberships",
)
def member_old_term_charged_back(g: TicketGrader) -> None:
    buyer, _, ends_at = member(g)
    first = g.last_charge(buyer)
    g.jump(ends_at - DAY)
    dispute = g.dispute(first)
    g.jump(ends_at + MINUTE)
    with g.charging(buyer, g.settings["membership_price"]):
        g.work()
    g.verdict(dispute, won=False)
    check("the membership", buyer.get("/api/membership"), member=True)
    g.wait(g.settings["membership_days"] * DAY)
    g.expect_mail(buyer, "membership_ended", None)


@SCENARIOS.add(
    "joining after a membership has ended starts afresh, with a new right to cancel",
    when="memberships",
)
def member_starts_afresh(g: TicketGrader) -> None:
    (buyer, card, ends_at), tier, price = member(g), g.tier(), g.settings["membership_price"]
    g.sell(buyer, tier, bill=member_bill(g, tier))
    g.outside(outside.decline_card, card, "insufficient_funds")
    g.jump(ends_at + 5 * DAY)
    g.work()
    buyer.refused("payment_failed", "/api/membership")
    g.outside(outside.decline_card, card, None)
    with g.charging(buyer, price):
        left = buyer.do("/api/membership")["ends_at"] - g.now
    same("the days of the new term", round(left / DAY), g.settings["membership_days"])
    with g.refunding((g.last_charge(buyer), price)):
        buyer.do("DELETE /api/membership")
    g.expect_mail(buyer, "membership_ended", None)


@SCENARIOS.add(
    "a comp or a quote is no member's discount, and a cancelled order's is", when="memberships"
)
def member_what_counts(g: TicketGrader) -> None:
    (guest, _, _), (user, _, _), tier = member(g), member(g), g.tier()
    g.sell(
        guest, tier, bill=g.bill(tier, channel="box_office", discounts=[tier.price]), tender="comp"
    )
    check(
        "the quote",
        guest.do("/api/quotes", hold=g.hold(guest, tier)),
        total=member_bill(g, tier, "web").total,
    )
    g.manager.do(f"{g.sell(user, tier, bill=member_bill(g, tier)).staff_path}/cancel")
    g.refund_in_dashboard(charge := g.last_charge(guest), 500)
    with g.refunding((charge, g.settings["membership_price"] - 500)):
        check("the guest's membership", guest.do("DELETE /api/membership"), member=False)
        check("the user's membership", user.do("DELETE /api/membership"), member=True, renews=False)
    check("the resumed membership", user.do("/api/membership"), member=True, renews=True)


@SCENARIOS.add(
    "the staff's, the member's and the group's discount come in that order",
    when="memberships group_discount",
)
def discounts_in_order(g: TicketGrader) -> None:
    ours, theirs, off = g.settings["member_percent"], g.settings["group_percent"], g.tariff.discount
    others = ((17, theirs, ours), (ours, 17, theirs))
    price = g.price(lambda p: all(off(p, 17, ours, theirs) != off(p, *each) for each in others))
    seats = [g.tier(price)] * g.settings["group_size"]
    bill = g.bill(
        *seats, channel="box_office", discounts=[off(price, 17, ours, theirs)] * len(seats)
    )
    g.sell(member(g)[0], *seats, bill=bill, discount_percent=17)


@SCENARIOS.add(
    "a member can wait for seats during the presale, and others cannot", when="memberships waitlist"
)
def member_waits_early(g: TicketGrader) -> None:
    buyer, tier = member(g)[0], g.tier(capacity=1, on_sale_at=g.now + 20 * HOUR)
    sale = g.sell(g.buyer(), tier)
    sale.buyer.refused("not_on_sale", "/api/waitlist", tier=tier.id, quantity=1)
    buyer.do("/api/waitlist", tier=tier.id, quantity=1)
    g.take_back(sale, 0)
    g.order(buyer, expect_entries("offered", buyer)[0]["hold"], member_bill(g, tier, "web"))


@SCENARIOS.add(
    "a refused gift card is no gift card, and its reference can be used again", when="gift_credit"
)
def gift_refused(g: TicketGrader) -> None:
    buyer, amount, reference = g.buyer(), g.price(), g.word()
    for number in (DECLINED_CARD, CHALLENGED_CARD):
        buyer.refused(
            "payment_failed",
            "/api/gift-cards",
            amount=amount,
            reference=reference,
            payment_method=g.make_card(number),
        )
    card = buy_gift(g, buyer, amount, reference=reference)
    g.expect_mail(buyer, "gift_card", amount)
    g.refund_in_dashboard(g.last_charge(buyer), amount)
    check("the report", g.manager.get("/api/staff/reports/credit"), cards=amount)
    check("the credit", buyer.do("/api/credit/redeem", code=card["code"]), balance=amount)


@SCENARIOS.add(
    "a failed order does not bring back the credit of a gift card that was charged back",
    when="gift_credit",
)
def credit_stays_revoked(g: TicketGrader) -> None:
    giver, friend = g.buyer(), g.buyer()
    friend.do("/api/credit/redeem", code=buy_gift(g, giver, 2000)["code"])
    sale = g.challenged(friend, g.tier(), use_credit=True)
    g.verdict(g.dispute(g.last_charge(giver)), won=False)
    g.answer_challenge(sale, passed=False)
    g.settle()
    g.expect_order(sale, "failed", credit=0)
    expect_balance(friend, 0)


@SCENARIOS.add(
    "credit comes back once from a cancelled order that was pending, and not from one charged back",
    when="gift_credit",
)
def credit_of_ended_orders(g: TicketGrader) -> None:
    tier, buyer = g.tier(), g.buyer()
    grant(g, buyer, 1500)
    pending = g.challenged(buyer, tier, use_credit=True)
    check("the order", g.manager.do(f"{pending.staff_path}/cancel"), paid=1500, refunded=1500)
    g.wait(HOUR)
    g.settle()
    expect_balance(buyer, 1500)
    g.verdict(g.dispute(buy_with_credit(g, buyer, 1500, tier).charge), won=False)
    expect_balance(buyer, 0)


@SCENARIOS.add(
    "a debit's limit is on what credit leaves, and its quote has no order fee",
    when="bank_debits gift_credit",
)
def debit_limit_after_credit(g: TicketGrader) -> None:
    tier, buyer = g.tier(g.settings["bank_maximum"]), g.buyer()
    total = g.bill(tier).tickets[0].total
    grant(g, buyer, 5000)
    quote = buyer.do("/api/quotes", hold=g.hold(buyer, tier), method="bank", use_credit=True)
    check("the quote", quote, order_fee=0, total=total, credit=5000)
    sale = debit(g, buyer, tier, due=total - 5000, use_credit=True)
    g.expect_order(sale, "processing", paid=5000)
    same("the debits", column(g.manager.rows("/api/staff/debits"), "amount"), [total - 5000])


@SCENARIOS.add(
    "a debit that fails after its order was cancelled has no consequences", when="bank_debits"
)
def debit_fails_after_cancelling(g: TicketGrader) -> None:
    first, tier = g.tiers(2000, g.price())
    sale = debit(g, g.buyer(), first)
    g.manager.refused(
        "not_refundable", f"{sale.staff_path}/refunds", amount=100, reference=g.word()
    )
    g.manager.do(f"{sale.staff_path}/cancel")
    if g.ledger.processing(sale.buyer.email):
        fail_debit(g, sale)
    g.expect_mail(sale.buyer, "debit_failed")
    g.expect_order(sale, "cancelled", refunded=0)
    same("the debits", g.manager.rows("/api/staff/debits"), [])
    debit(g, sale.buyer, tier)


@SCENARIOS.add(
    "a debit on its way uses a code, and gives the use back if it fails",
    when="bank_debits promo_codes",
)
def debit_with_promo(g: TicketGrader) -> None:
    tier, promo = g.tier(), make_promo(g, amount=400, max_uses=1)
    bill, account = (
        g.bill(tier, discounts=[400])._replace(order_fee=0),
        g.outside(banks.new_bank_account),
    )
    sale = g.buy(
        g.buyer(), tier, bill=bill, method="bank", payment_method=account, promo=promo["code"]
    )
    g.outside(banks.delay_debits)
    check("the promo", g.manager.get(path := f"/api/staff/promos/{promo['id']}"), uses=1, given=400)
    fail_debit(g, sale)
    check("the promo", g.manager.get(path), uses=0, given=0)


@SCENARIOS.add(
    "a code does not come off extras, which a reschedule's return gives back",
    when="promo_codes extras",
)
def promo_with_extras(g: TicketGrader) -> None:
    tier = g.tier(refundable=False)
    promo, extras = make_promo(g, amount=tier.price + 500), units_of(make_extra(g, tier), 2)
    bill = g.bill(tier, discounts=[tier.price])._replace(others=1200)
    sale = g.buy(g.buyer(), tier, bill=bill, promo=promo["code"], extras=extras)
    g.reschedule(tier, tier.starts_at + DAY)
    with g.refunding((sale.charge, 1200)):
        sale.buyer.do(f"{sale.path}/returns", tickets=sale.tickets)
    g.expect_mail(sale.buyer, "tickets_returned", 1200)


@SCENARIOS.add(
    "extras stay while a listed ticket is left, and a resale is no return of them",
    when="extras resale",
)
def extras_after_resale(g: TicketGrader) -> None:
    tier = g.tier()
    bill, extras = (
        g.bill(tier, tier, channel="box_office")._replace(others=600),
        units_of(make_extra(g, tier), 1),
    )
    sale = g.sell(g.buyer(), tier, tier, bill=bill, tender="card", extras=extras)
    path = list_ticket(sale, RESALE_PRICE)
    g.take_back(sale, 1)
    resell(g, path, g.buyer(), (sale.charge, proceeds(g)))
    check("the extra", g.manager.do(f"{sale.staff_path}/collect")["extras"][0], status="collected")


@SCENARIOS.add(
    "a refund or a fraud warning that we hear of before a link's payment still counts",
    when="payment_links fraud_warnings",
)
def link_warning_first(g: TicketGrader) -> None:
    tier, buyer = g.tier(), g.buyer()
    charge = pay_link(g, make_link(g, tier), buyer, total := g.bill(tier, channel="link").total)
    with g.ledger.own_doing():
        g.outside(outside.refund_in_dashboard, charge, 300)
    refunded = g.events.take()
    g.send(refunded[::-1])
    check("the order", buyer.rows("/api/orders")[0], refunded=300)
    other = g.buyer()
    charge = pay_link(g, make_link(g, tier), other, total)
    g.outside(outside.warn_of_fraud, charge)
    with g.refunding((charge, total)):
        g.send(g.events.take()[::-1])
    same("the orders", column(other.rows("/api/orders"), "status"), ["cancelled"])


@SCENARIOS.add(
    "a link that closed at its event's start stays closed when the event is put off",
    when="payment_links",
)
def link_stays_closed(g: TicketGrader) -> None:
    tier, buyer = g.tier(starts_in=HOUR), g.buyer()
    link, total = make_link(g, tier), g.bill(tier, channel="link").total
    charge = pay_link(g, link, buyer, total)
    g.jump(tier.starts_at + MINUTE)
    g.reschedule(tier, g.now + 9 * DAY)
    check("the link", g.manager.get(f"/api/staff/links/{link['id']}"), status="closed")
    with g.refunding((charge, total)):
        g.send((events := g.events.take()) + events)
    g.expect_mail(buyer, "payment_returned", total)
    g.expect_payments(buyer, [(total, "card", total, None)])


@SCENARIOS.add(
    "a link charges a founder or an old address its own amount, on their own account",
    when="payment_links old_records",
)
def link_paid_by_old_buyers(g: TicketGrader) -> None:
    link, bill = make_link(g, tier := old_tier(g)), g.bill(old_tier(g), channel="link")
    buyers = old_buyer(g, "founder"), old_buyer(g, "mailing_list")
    for buyer in buyers:
        pay_link(g, link, buyer, bill.total)
    g.settle()
    for buyer in buyers:
        check("the order", order := buyer.rows("/api/orders")[-1], channel="link", event=tier.event)
        g.expect_amounts(order, bill)
