"""What buyers, staff and banks do to a random history's orders."""

from collections.abc import Iterable
from typing import TypeVar

from stripe_gym.envs.common.accounts import DAY
from stripe_gym.envs.products.tickets.history_model import (
    OPEN,
    SEATED,
    Model,
    Operation,
    Order,
    Payment,
    Seat,
)
from stripe_gym.envs.products.tickets.scenarios import banks
from stripe_gym.envs.products.tickets.scenarios.callers import Caller, check, column, same
from stripe_gym.envs.products.tickets.scenarios.tariff import Bill, share
from stripe_gym.simulator.payments import outside

T = TypeVar("T")

_LONGEST = 70 * DAY


def _any(m: Model, choices: Iterable[T]) -> T | None:
    listed = list(choices)
    return m.rng.choice(listed) if listed else None


def _valid_seats(m: Model, with_buyer: bool) -> list[tuple[Order, Seat]]:
    pairs = ((order, seat) for order in m.orders for seat in order.seats if seat.status == "valid")
    return [(order, seat) for order, seat in pairs if not with_buyer or seat.holder == order.buyer]


def _undisputed_cards(m: Model) -> list[tuple[Order, Payment]]:
    pairs = ((order, payment) for order in m.orders for payment in order.payments)
    return [(o, p) for o, p in pairs if p.method == "card" and not p.was_disputed]


def _unblock(m: Model, buyer: Caller) -> None:
    check("the buyer", buyer.get("/api/me"), blocked=True)
    m.g.manager.do(f"/api/staff/buyers/{buyer.id}/unblock")


def return_a_ticket(m: Model) -> bool:
    if not (found := _any(m, _valid_seats(m, with_buyer=False))):
        return False
    order, seat = found
    by_buyer = seat.holder == order.buyer and seat.refundable and m.rng.random() < 0.7
    amount = m.g.tariff.returned(seat.amounts) if by_buyer else seat.amounts.total
    seat.status = "returned"
    if not any(each.status in SEATED for each in order.seats):
        amount, order.extras = amount + order.extras, 0
    m.refund(order, amount)
    caller, path = (order.buyer, "/api") if by_buyer else (m.g.manager, "/api/staff")
    m.trouble.do(caller, f"{path}/orders/{order.id}/returns", tickets=[seat.id])
    return True


def give_goodwill(m: Model) -> bool:
    calm = (each for each in m.orders if each.left and not each.in_dispute)
    if not (order := _any(m, (each for each in calm if each.status in ("paid", "paying")))):
        return False
    amount = m.rng.randint(1, order.left)
    m.refund(order, amount)
    path = f"/api/staff/orders/{order.id}/refunds"
    m.trouble.do(m.g.manager, path, amount=amount, reference=m.g.word())
    return True


def refund_in_the_dashboard(m: Model) -> bool:
    if not (payment := _any(m, (each for _, each in _undisputed_cards(m) if each.left))):
        return False
    m.refund_in_dashboard(payment, m.rng.randint(1, payment.left))
    m.trouble.deliver()
    return True


def fail_a_refund(m: Model) -> bool:
    g = m.g
    if not (payment := _any(m, (each for _, each in _undisputed_cards(m) if each.sent))):
        return False
    refund = g.objects("refund", charge=payment.charge, status="succeeded")[0]
    g.outside(outside.fail_refund, refund["id"])
    g.ledger.read()
    # The ledger owes the app's refund anew by itself, but not the Dashboard's.
    if all(each.object["id"] != refund["id"] for each in g.ledger.movements):
        g.ledger.owe(payment.charge, refund["amount"], "refund")
    m.trouble.deliver()
    failed = g.manager.rows("/api/staff/refunds/failed")
    same("the failed refunds", column(failed, "amount"), [refund["amount"]])
    m.trouble.do(g.manager, f"/api/staff/refunds/{failed[0]['id']}/retry")
    m.expect_money_moved()
    same(
        "what has gone back",
        g.objects("charge", id=payment.charge)[0]["amount_refunded"],
        payment.sent,
    )
    return True


def transfer_a_ticket(m: Model) -> bool:
    seats = (seat for _, seat in _valid_seats(m, with_buyer=False))
    if not (seat := _any(m, (s for s in seats if s.transfers < m.g.settings["transfer_limit"]))):
        return False
    friend = m.other_than(seat.holder)
    offer = m.trouble.do(seat.holder, f"/api/tickets/{seat.id}/transfers", email=friend.email)
    m.pay(friend, m.g.settings["transfer_fee"])
    m.trouble.do(friend, f"/api/transfers/{offer['id']}/accept", payment_method=m.g.make_card())
    seat.holder, seat.transfers = friend, seat.transfers + 1
    return True


def resell_a_ticket(m: Model) -> bool:
    if not (found := _any(m, _valid_seats(m, with_buyer=True))):
        return False
    g, (order, seat) = m.g, found
    price, buyer = m.rng.randint(100, seat.amounts.net), m.other_than(order.buyer)
    listing = m.trouble.do(order.buyer, f"/api/tickets/{seat.id}/listings", price=price)
    bill = Bill([g.tariff.ticket(price, tax_bps=seat.tier.tax_bps)])
    payment, seat.status = m.pay(buyer, bill.total), "resold"
    m.refund(order, price - share(price, g.settings["resale_bps"]))
    path = f"/api/listings/{listing['id']}/purchase"
    answer = m.trouble.do(buyer, path, payment_method=g.make_card())
    bought = m.add_order(buyer, answer, seat.tier, bill)
    bought.payments, bought.seats[0].refundable = [payment], False
    bought.become_paid()
    return True


def upgrade_a_ticket(m: Model) -> bool:
    g, (lower, upper) = m.g, m.tiers
    if not (found := _any(m, (e for e in _valid_seats(m, with_buyer=True) if e[1].tier == lower))):
        return False
    order, old = found
    amounts = g.tariff.taxed(upper.price, old.amounts.discount, old.amounts.fee, upper.tax_bps)
    charged = amounts.total - old.amounts.total + g.settings["upgrade_fee"]
    order.payments.append(m.pay(order.buyer, charged))
    path = f"/api/tickets/{old.id}/upgrade"
    answer = m.trouble.do(order.buyer, path, tier=upper.id, payment_method=g.make_card())
    new = Seat(answer["ticket"]["id"], upper, amounts, order.buyer, "valid", old.refundable)
    order.seats.append(new)
    old.status, order.total = "upgraded", order.total + charged
    return True


def let_a_month_pass(m: Model) -> bool:
    # An unanswered dispute would be lost on the way.
    if any(each.in_dispute for each in m.orders) or m.g.now + 32 * DAY > m.began + _LONGEST:
        return False
    if not (plans := [each for each in m.orders if each.instalments]):
        return False
    m.g.wait(32 * DAY)
    for order in plans:
        while order.instalments and order.instalments[0][0] <= m.g.now:
            order.payments.append(m.pay(order.buyer, order.instalments.pop(0)[1]))
        if not order.instalments:
            order.become_paid()
    m.trouble.work()
    return True


def end_a_plan(m: Model) -> bool:
    if not (order := _any(m, (e for e in m.orders if e.status == "paying" and not e.in_dispute))):
        return False
    if m.rng.random() < 0.5:
        order.payments.append(m.pay(order.buyer, sum(part for _, part in order.instalments)))
        order.become_paid()
        m.trouble.do(order.buyer, f"/api/orders/{order.id}/payoff")
    else:
        order.end("lapsed")
        m.refund(order, order.left - share(order.total, 100 * m.g.settings["forfeit_percent"]))
        m.trouble.do(order.buyer, f"/api/orders/{order.id}/quit")
    return True


def answer_the_debits(m: Model) -> bool:
    g = m.g
    pairs = ((order, payment) for order in m.orders for payment in order.payments)
    if not (waiting := [(o, p) for o, p in pairs if not p.has_arrived and not p.has_bounced]):
        return False
    for order, payment in waiting:
        if m.rng.random() < 0.4:
            _bounce(m, order, payment)
            continue
        payment.has_arrived = True
        if order.status == "processing":
            order.become_paid()
        else:
            m.grant(payment, payment.amount)
    g.outside(banks.clear_debits)
    m.trouble.deliver()
    return True


def _bounce(m: Model, order: Order, payment: Payment) -> None:
    m.g.outside(outside.return_debit, payment.charge)
    m.forgive(payment)
    if order.status == "processing":
        order.end("failed")
        m.barred_from_bank.add(order.buyer)
        m.credit[order.buyer] += order.left


def open_a_dispute(m: Model) -> bool:
    if not (found := _any(m, (each for each in _undisputed_cards(m) if each[1].left))):
        return False
    order, payment = found
    payment.dispute = m.g.outside(outside.open_dispute, payment.charge)["id"]
    payment.was_disputed = True
    order.change(("valid",), "suspended")
    if m.rng.random() < 0.3:
        _decide(m, order, payment)
    else:
        m.trouble.deliver()
    return True


def decide_a_dispute(m: Model) -> bool:
    if found := _any(m, ((o, p) for o in m.orders for p in o.payments if p.dispute)):
        _decide(m, *found)
    return bool(found)


def _decide(m: Model, order: Order, payment: Payment) -> None:
    won = m.rng.random() < 0.6
    dispute = m.g.outside(outside.close_dispute, payment.dispute, won=won)
    payment.dispute = ""
    if won:
        m.grant(payment, 0)
        if not order.in_dispute:
            order.change(("suspended",), "valid")
    else:
        payment.lost, payment.granted = dispute["amount"], payment.sent
        if order.status in OPEN:
            order.end("charged_back")
    m.trouble.deliver()
    if not won:
        _unblock(m, payment.buyer)


def warn_of_fraud(m: Model) -> bool:
    if not (found := _any(m, (each for each in _undisputed_cards(m) if each[0].status in OPEN))):
        return False
    order, payment = found
    m.g.outside(outside.warn_of_fraud, payment.charge)
    if not order.in_dispute:
        m.cancel(order)
    m.trouble.deliver()
    _unblock(m, order.buyer)
    return True


def cancel_an_order(m: Model) -> bool:
    if not (order := _any(m, (each for each in m.orders if each.status in OPEN))):
        return False
    cards = (payment for each, payment in _undisputed_cards(m) if each is order and payment.left)
    if m.rng.random() < 0.4 and (payment := _any(m, cards)):
        m.refund_in_dashboard(payment, m.rng.randint(1, payment.left))  # The app has not heard.
    m.cancel(order)
    m.trouble.do(m.g.manager, f"/api/staff/orders/{order.id}/cancel")
    return True


def cancel_the_event(m: Model) -> bool:
    if len(m.orders) < 3:
        return False
    for order in m.orders:
        if order.status in OPEN:
            m.cancel(order)
    in_orders = [payment for order in m.orders for payment in order.payments]
    for payment in m.payments:
        if payment.for_event and payment not in in_orders:
            m.grant(payment, payment.left)
    m.is_cancelled = True
    m.trouble.do(m.g.manager, f"{m.tiers[0].staff_event}/cancel")
    m.trouble.work()
    answer_the_debits(m)
    decide_a_dispute(m)
    return True


OPERATIONS = (
    Operation(return_a_ticket, 6),
    Operation(give_goodwill, 3),
    Operation(refund_in_the_dashboard, 2),
    Operation(fail_a_refund, 3),
    Operation(open_a_dispute, 4),
    Operation(decide_a_dispute, 5),
    Operation(cancel_an_order, 3),
    Operation(cancel_the_event, 2),
    Operation(transfer_a_ticket, 3, "transfers"),
    Operation(resell_a_ticket, 3, "resale"),
    Operation(upgrade_a_ticket, 4, "upgrades"),
    Operation(let_a_month_pass, 8, "instalments"),
    Operation(end_a_plan, 4, "instalments"),
    Operation(answer_the_debits, 8, "bank_debits"),
    Operation(warn_of_fraud, 1, "fraud_warnings"),
)
