"""The stories of optional features that meet a cause in `causes.toml`."""

from stripe_gym.envs.products.live.traffic import Story
from stripe_gym.envs.products.tickets import traffic_features as steps
from stripe_gym.envs.products.tickets.scenarios.old_records import old_buyer
from stripe_gym.envs.products.tickets.traffic_house import House, habit


def takes_over_a_doomed_ticket(t: House) -> Story:
    """Of two shows, one is called off this month and one the next."""
    for is_this_month in (False, True):
        tier = t.rng.choice(t.announce())
        sale, route = t.buy(t.stranger(), t.seats(2, tier)), f"{tier.staff_event}/cancel"
        count = t.rng.randint(1, len(sale.tickets))
        friend = steps.hand_on(t, sale, count)
        refunds = {sale.buyer.email: sale.total, friend.email: count * t.settings["transfer_fee"]}
        if not is_this_month:
            t.promise(t.rng.randrange(20), t.g.manager, route, refunds)
            continue
        yield t.rng.randint(2, 9)
        t.g.manager.do(route)
        for email, amount in refunds.items():
            t.owe(email, -amount)


def is_cancelled_after_upgrading(t: House) -> Story:
    """Of two orders, one is cancelled this month and one the next."""
    low, *better = t.show()
    sale, later = (t.buy(t.stranger(), t.seats(tier=low)) for _ in range(2))
    yield t.rng.randint(1, 4)
    refunds = {later.buyer.email: later.total + steps.upgrade(t, later, t.rng.choice(better))}
    t.promise(t.rng.randrange(20), t.g.manager, f"{later.staff_path}/cancel", refunds)
    cost = steps.upgrade(t, sale, t.rng.choice(better))
    yield t.rng.randint(1, 6)
    t.cancel(sale, sale.total + cost)


def upgrades_a_reduced_ticket(t: House) -> Story:
    low, *better = t.show()
    sale = t.sell(t.stranger(), t.seats(tier=low), t.rng.choice((10, 15, 20, 25, 50)))
    yield t.rng.randint(1, 8)
    steps.upgrade(t, sale, t.rng.choice(better))


def returns_an_extra(t: House) -> Story:
    sale, extra, price = steps.buy_with_extra(t, [t.tier()])
    yield t.rng.randint(1, 4)
    t.g.manager.do(f"PATCH /api/staff/extras/{extra}", price=price - t.rng.randrange(100, 450, 25))
    yield t.rng.randint(1, 4)
    t.give_back(sale, amount=t.tariff.returned(sale.bill.tickets[0]) + sale.bill.others)


def puts_credit_towards_a_plan(t: House) -> None:
    steps.start_plan(t, credit=t.rng.randrange(1000, 4001, 250))


def is_still_paying_for_a_doomed_show(t: House) -> Story:
    tier = t.announce(120)[-1]
    if t.has("instalments"):
        sale, paid = steps.start_plan(t, tier)
        yield t.rng.randint(2, 9)
    else:
        sale = steps.debit(t, t.stranger(), t.seats(2, tier))
        paid = sale.total
    t.g.manager.do(f"{tier.staff_event}/cancel")
    t.memory["instalments"].pop(sale.buyer.email, None)
    t.owe(sale.buyer.email, -paid)


def uses_the_old_code(t: House) -> None:
    """A company that gained promo codes later has no such code."""
    if promo := t.g.facts.get("each_promo"):
        seats = t.seats(2)
        bill = t.g.bill(*seats, discounts=[promo["amount"]] * len(seats))
        t.buy(t.stranger(), seats, bill, promo=promo["code"])


def buys_as_a_life_member(t: House) -> None:
    if "life_member" in t.g.facts:
        seats = t.seats()
        bill = t.discounted(seats, t.settings["member_percent"])
        t.buy(old_buyer(t.g, "life_member"), seats, bill)


def resells_at_a_loss(t: House) -> Story:
    yield from steps.resell(t, t.rng.randrange(300, 1300, 50))


def pays_by_link_for_several(t: House) -> Story:
    yield from steps.run_a_link(t, t.rng.randint(2, 4))


HABITS = (
    habit(
        takes_over_a_doomed_ticket, "taking over a ticket that is cancelled", 0.8, 9, "transfers"
    ),
    habit(is_cancelled_after_upgrading, "having an upgrade cancelled", 0.8, 10, "upgrades"),
    habit(upgrades_a_reduced_ticket, "upgrading a discounted ticket", 1.2, 8, "upgrades"),
    habit(returns_an_extra, "returning a ticket with its extras", 1.3, 8, "extras"),
    habit(
        puts_credit_towards_a_plan, "paying with credit and a plan", 1, 0, "instalments gift_credit"
    ),
    habit(
        is_still_paying_for_a_doomed_show,
        "paying for a show that is cancelled",
        1.1,
        9,
        "instalments|bank_debits",
    ),
    habit(uses_the_old_code, "using an old promo code", 1.6, 0, "promo_codes"),
    habit(buys_as_a_life_member, "buying as a life member", 0.3, 0, "memberships"),
    habit(resells_at_a_loss, "reselling a ticket below its price", 1.2, 9, "resale"),
    habit(pays_by_link_for_several, "paying by a link for several", 0.7, 3, "payment_links"),
)
