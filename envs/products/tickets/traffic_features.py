"""The stories of optional features that no cause of an incident touches, and their steps."""

from stripe_gym.envs.common.accounts import DAY
from stripe_gym.envs.products.live.traffic import Story
from stripe_gym.envs.products.tickets.scenarios import banks
from stripe_gym.envs.products.tickets.scenarios.callers import Caller, Sale, Tier, check
from stripe_gym.envs.products.tickets.scenarios.payment_links import make_link, visit_link
from stripe_gym.envs.products.tickets.scenarios.tariff import months_after, share
from stripe_gym.envs.products.tickets.traffic_house import House, habit
from stripe_gym.simulator.payments import outside

_MOST_MEMBERS = 40  # So that renewals do not grow with the history.


def start_plan(t: House, tier: Tier | None = None, credit: int = 0) -> tuple[Sale, int]:
    """Returns the first instalment too. By default it is for the best seats of a distant show."""
    g, buyer, count = t.g, t.stranger(), t.rng.randint(2, 3)
    seats = t.seats(3, tier or Tier(*t.memory["shows"][-1][-1]))
    bill = g.bill(*seats)._replace(others=t.settings["plan_fee"])
    if credit:
        g.manager.do(f"/api/staff/buyers/{buyer.id}/credit", amount=credit, reference=g.word())
    first, *later = t.tariff.instalments(bill.total - credit, count)
    fields = {"instalments": count, "payment_method": g.save_card(buyer)}
    fields |= {"use_credit": True} if credit else {}
    sale = t.buy(buyer, seats, bill, due=first, status="paying", **fields)
    parts = [[months_after(g.now, months), part] for months, part in enumerate(later, 1)]
    t.memory["instalments"][buyer.email] = parts
    return sale, first


def pays_in_instalments(t: House) -> Story:
    sale, first = start_plan(t)
    yield t.rng.randint(2, 9)
    email, ending = sale.buyer.email, t.rng.choice(("payoff", "quit", "", "", ""))
    if ending:
        sale.buyer.do(f"{sale.path}/{ending}")
        del t.memory["instalments"][email]
        forfeit = share(sale.total, 100 * t.settings["forfeit_percent"])
        t.owe(email, (sale.total if ending == "payoff" else forfeit) - first)


def debit(t: House, buyer: Caller, seats: list[Tier]) -> Sale:
    bill, account = t.g.bill(*seats)._replace(order_fee=0), t.g.outside(banks.new_bank_account)
    return t.buy(buyer, seats, bill, status="processing", method="bank", payment_method=account)


def pays_by_bank(t: House) -> Story:
    sale = debit(t, t.stranger(), t.seats(2))
    yield 2
    t.g.expect_order(sale, "paid")


def gives_a_gift_card(t: House) -> Story:
    g, giver, amount = t.g, t.customer(), t.rng.choice((1500, 2000, 2500, 5000))
    body = {"amount": amount, "reference": g.word(), "payment_method": g.make_card()}
    card = giver.do("/api/gift-cards", **body)
    t.owe(giver.email, amount)
    yield t.rng.randint(1, 6)
    friend, seats = t.stranger(), t.seats(2, t.show()[1])
    friend.do("/api/credit/redeem", code=card["code"])
    t.buy(friend, seats, due=g.bill(*seats).total - amount, use_credit=True)


def hand_on(t: House, sale: Sale, count: int) -> Caller:
    """Returns the friend who has taken so many of its tickets."""
    friend = t.stranger()
    for ticket in sale.tickets[:count]:
        offer = sale.buyer.do(f"/api/tickets/{ticket}/transfers", email=friend.email)
        done = friend.do(f"/api/transfers/{offer['id']}/accept", payment_method=t.g.make_card())
        t.owe(friend.email, t.settings["transfer_fee"])
        check("the transfer", done, status="accepted")
    return friend


def hands_a_ticket_on(t: House) -> Story:
    sale = t.buy(t.stranger(), t.seats(2))
    yield t.rng.randint(1, 8)
    hand_on(t, sale, 1)


def run_a_link(t: House, quantity: int) -> Story:
    g, tier = t.g, t.tier()
    link, visitors = make_link(g, tier, quantity), t.rng.randint(1, 3)
    for _ in range(visitors):
        visit_link(g, link, guest := t.guest())
        t.owe(guest.email, g.bill(*[tier] * quantity, channel="link").total)
        yield 1
    check("the link", g.manager.do(f"/api/staff/links/{link['id']}/close"), orders=visitors)


def pays_by_link(t: House) -> Story:
    yield from run_a_link(t, 1)


def uses_a_code(t: House) -> None:
    percent = t.rng.choice((10, 12, 15, 20, 25))
    code = f"{t.rng.choice(('RADIO', 'POSTER', 'LETTER'))}-{t.g.word()[1:]}"
    t.g.manager.do("/api/staff/promos", code=code, percent=percent)
    for buyer in (t.customer(), t.stranger()):
        t.buy(buyer, seats := t.seats(), t.discounted(seats, percent), promo=code)


def waits_for_seats(t: House) -> Story:
    g, tier = t.g, t.rng.choice(t.announce(capacity=2))
    t.buy(t.customer(), [tier] * 2)
    buyer = t.stranger()
    buyer.do("/api/waitlist", tier=tier.id, quantity=2)
    yield t.rng.randint(1, 5)
    g.change(tier, capacity=40)
    g.work()
    check("the place on the list", entry := buyer.rows("/api/waitlist")[-1], status="offered")
    t.order(buyer, entry["hold"], g.bill(tier, tier))


def resell(t: House, cut: int) -> Story:
    """For so much less than the ticket's price."""
    tier = t.tier()
    sale, price = t.buy(t.stranger(), t.seats(tier=tier)), tier.price - cut
    yield t.rng.randint(1, 5)
    listing = sale.buyer.do(f"/api/tickets/{sale.tickets[0]}/listings", price=price)
    yield t.rng.randint(1, 4)
    buyer = t.customer()
    order = buyer.do(f"/api/listings/{listing['id']}/purchase", payment_method=t.g.make_card())
    t.owe(buyer.email, t.tariff.bill([price], "resale", tier.tax_bps).total)
    t.owe(sale.buyer.email, share(price, t.settings["resale_bps"]) - price)
    check("the order", order, status="paid")


def resells_a_ticket(t: House) -> Story:
    yield from resell(t, 0)


def joins(t: House) -> Story:
    buyer, price = t.stranger(), t.settings["membership_price"]
    t.g.save_card(buyer)
    membership = buyer.do("/api/membership")
    t.owe(buyer.email, price)
    check("the membership", membership, member=True)
    if len(t.memory["members"]) < _MOST_MEMBERS and t.rng.random() < 0.7:
        t.enrol(buyer, price, t.g.now + t.settings["membership_days"] * DAY)
        return
    yield (days := t.rng.choice((2, 5, 16)))
    buyer.do("DELETE /api/membership")
    t.owe(buyer.email, -price * (days < t.settings["cooling_off_days"]))


def buys_as_a_member(t: House) -> None:
    members = t.memory["members"]
    if running := [email for email, each in members.items() if each["ends_at"] > t.g.now + DAY]:
        email, seats = t.rng.choice(running), t.seats()
        buyer = Caller(t.g, members[email]["token"], email=email)
        t.buy(buyer, seats, t.discounted(seats, t.settings["member_percent"]))


def upgrade(t: House, sale: Sale, tier: Tier) -> int:
    """Of its first ticket. Returns what that costs."""
    old = sale.bill.tickets[0]
    new = t.tariff.taxed(tier.price, old.discount, old.fee, tier.tax_bps)
    path, cost = f"/api/tickets/{sale.tickets[0]}/upgrade", new.total - old.total
    done = sale.buyer.do(path, tier=tier.id, payment_method=t.g.make_card())
    t.owe(sale.buyer.email, cost := cost + t.settings["upgrade_fee"])
    check("the new ticket", done["ticket"], tier=tier.id, status="valid")
    return int(cost)


def upgrades_a_ticket(t: House) -> Story:
    low, *better = t.show()
    sale = t.buy(t.stranger(), t.seats(tier=low))
    yield t.rng.randint(1, 8)
    upgrade(t, sale, t.rng.choice(better))


def buy_with_extra(t: House, seats: list[Tier]) -> tuple[Sale, int, int]:
    """Returns the id and the price of a new extra too."""
    tier, price, units = seats[0], t.rng.randrange(600, 1900, 50), t.rng.randint(1, 2)
    name = t.rng.choice(("Parking", "Programme", "Interval drinks", "Poster"))
    extra = t.g.manager.do(f"{tier.staff_event}/extras", name=name, price=price, stock=50)["id"]
    bill = t.g.bill(*seats)._replace(others=units * (price + share(price, tier.tax_bps)))
    sale = t.buy(t.customer(), seats, bill, extras=[{"extra": extra, "quantity": units}])
    return sale, extra, price


def buys_an_extra(t: House) -> None:
    buy_with_extra(t, t.seats())


def brings_a_group(t: House) -> None:
    seats = [t.tier()] * (t.settings["group_size"] + t.rng.randrange(3))
    t.buy(t.customer(), seats, t.discounted(seats, t.settings["group_percent"]))


def pays_with_a_stolen_card(t: House) -> Story:
    sale = t.buy(t.stranger(), t.seats(2))
    yield t.rng.randint(1, 3)
    t.g.outside(outside.warn_of_fraud, t.last_charge(sale.buyer))
    t.owe(sale.buyer.email, -sale.total)


HABITS = (
    habit(pays_in_instalments, "paying in instalments", 1.5, 9, "instalments"),
    habit(pays_by_bank, "paying by bank debit", 1.5, 2, "bank_debits"),
    habit(gives_a_gift_card, "giving and spending a gift card", 1.5, 6, "gift_credit"),
    habit(hands_a_ticket_on, "handing a ticket on", 1, 8, "transfers"),
    habit(pays_by_link, "paying by a link", 0.7, 3, "payment_links"),
    habit(uses_a_code, "using a promo code", 1.5, 0, "promo_codes"),
    habit(waits_for_seats, "waiting for seats", 0.4, 5, "waitlist"),
    habit(resells_a_ticket, "reselling a ticket", 1, 9, "resale"),
    habit(joins, "taking out a membership", 1.2, 16, "memberships"),
    habit(buys_as_a_member, "buying as a member", 2.5, 0, "memberships"),
    habit(upgrades_a_ticket, "upgrading a ticket", 1, 8, "upgrades"),
    habit(buys_an_extra, "buying an extra", 2, 0, "extras"),
    habit(brings_a_group, "buying for a group", 1.5, 0, "group_discount"),
    habit(pays_with_a_stolen_card, "acting on a fraud warning", 0.3, 3, "fraud_warnings"),
)
