"""The ticket seller's catalogue, and its past.

`facts` is empty unless the database is in use. Then it has these, each a dict:

- `old_event`: `id`, `starts_at` (150 days on), and the ids `stalls` and `circle` of its tiers, with
  `stalls_price` and `circle_price`. It has no tax rate, commission or limit of its own.
- `old_partner`: `id`, `key` and `commission_bps` of a partner on the 2019 contract.
- `each_promo` (promo_codes): `id`, `code`, and `amount`, which comes off each ticket.
- `voucher` (gift_credit): `code` and `amount` of a gift card that never expires.

The rest are buyers, with `id`, `email` (in lower case), `name`, `token` and `customer`. One with a
saved card has its id in `card`. One with an order has it in `order`: `id`, `total`, `paid`,
`payment` (at Stripe) and `tickets`, each with `id`, `code`, `price`, `fee`, `tax` and `total`. All
these orders are for the stalls of `old_event`.

- `first_system`: an order paid by a charge with no PaymentIntent. It has no return fee, and its
  three tickets are `issued`, name no holder, and have a dash in their codes.
- `mailing_list`: stored with capitals in the address. Its order has a lower `return_fee`.
- `legacy_card`: has saved a Stripe Card.
- `founder`, `not_founder`: the first has the tag among others, the second `cofounder-guest`.
- `part_refunded`: `refunded` of its order was refunded in the Dashboard.
- `partner_guest`: has the booking `ref` of `old_partner`, with no booking fee.
- `imported`: has an imported order with the ref `ref`, and no payment.
- `blocked`: is blocked.
- `life_member` (memberships): has a saved card, and a membership with no end.
- `old_member` (memberships): renews at `ends_at`, 40 days on, at the old `price`.
- `old_credit` (gift_credit): has `lasting` credit with no expiry, and newer `expiring` credit that
  expires at `expires_at`, 30 days on.
- `old_plan` (instalments): is `paying`. Its last instalment, `due`, falls at `due_at`, 20 to 23
  days on. The plan names `plan_card`, which is not the saved `card`.

A fact that names a feature is there only if that feature is built.
"""

import random
from typing import Any

from stripe_gym.envs.common.accounts import DAY, HOUR
from stripe_gym.envs.products.company import Company, Records
from stripe_gym.envs.products.tickets.record_writer import Fact, RecordWriter, digest
from stripe_gym.simulator import Account

TITLES = (
    "The Salt Marsh Quartet",
    "A Winter's Errand",
    "Lamplighters: Live",
    "The Glass Orchard",
    "Nine Bells for Harriet",
    "Songs from the Ferry",
    "The Clockmaker's Lodger",
    "Brass at Midnight",
)
VENUES = ("The Main Hall", "The Corn Exchange", "The Studio", "The Old Tram Shed")


def fill(company: Company, account: Account, rng: random.Random, in_use: bool) -> Records:
    writer = RecordWriter(company, account, rng)
    titles = rng.sample(TITLES, 5)
    for title, days in zip(titles[1:], (45, 90, 210, 320), strict=True):
        _announce(writer, title, days)
    if not in_use:
        return Records(writer.rows, {})
    event = _old_event(writer, titles[0])
    facts = {"old_event": event} | _first_years(writer, event) | _later_years(writer, event)
    if "promo_codes" in company.built:
        facts["each_promo"] = _each_promo(writer)
    if "gift_credit" in company.built:
        facts |= _old_credit(writer)
    if "memberships" in company.built:
        facts |= _old_members(writer)
    if "instalments" in company.built:
        facts["old_plan"] = _old_plan(writer, event)
    return Records(writer.rows, facts)


def _add_event(writer: RecordWriter, title: str, days: int, **terms: int) -> tuple[int, int]:
    starts_at = (writer.company.start // DAY + days) * DAY + 19 * HOUR + 1800
    event = writer.add(
        "events",
        title=title,
        venue=writer.rng.choice(VENUES),
        starts_at=starts_at,
        on_sale_at=writer.now,
        created_at=writer.now,
        **terms,
    )
    return event, starts_at


def _announce(writer: RecordWriter, title: str, days: int) -> None:
    settings, rng = writer.company.settings, writer.rng
    event, _ = _add_event(
        writer,
        title,
        days,
        tax_bps=settings["default_tax_bps"],
        commission_bps=settings["commission_bps"],
        ticket_limit=settings["ticket_limit"],
    )
    price = rng.randrange(1850, 4200, 50)
    for name, seats, refundable in (("Gallery", 80, 0), ("Stalls", 220, 1), ("Boxes", 12, 1)):
        writer.add(
            "tiers",
            event_id=event,
            name=name,
            price=price,
            capacity=seats,
            house_seats=seats // 20,
            refundable=refundable,
        )
        price += rng.randrange(1200, 3000, 50)
    if "extras" in writer.company.built:
        writer.add("extras", event_id=event, name="Programme", price=650, stock=150)


def _old_event(writer: RecordWriter, title: str) -> Fact:
    event, starts_at = _add_event(writer, title, 150)
    fact = {"id": event, "starts_at": starts_at}
    for name, lowest in (("stalls", 5200), ("circle", 8400)):
        price = fact[f"{name}_price"] = writer.rng.randrange(lowest, lowest + 1500, 35)
        fact[name] = writer.add(
            "tiers", event_id=event, name=name.title(), price=price, capacity=60
        )
    return fact


def _first_years(writer: RecordWriter, event: Fact) -> dict[str, Fact]:
    writer.go_back(390)
    first = writer.buyer()
    first["order"] = writer.order(first, event, 3, return_fee=None, first_system=True)
    writer.pay(first, first["order"], first["order"]["total"], as_charge=True)

    legacy = writer.buyer(card="source")
    key, rate = writer.secret("partner"), writer.rng.randrange(325, 700, 50)
    partner = writer.add(
        "partners",
        name="The Harbour Hotel",
        key_hash=digest(key),
        commission_bps=rate,
        contract="2019",
        created_at=writer.now,
    )
    writer.go_back(340)
    guest = writer.buyer() | {"ref": f"HH-{writer.rng.randrange(1000, 10_000)}"}
    order = guest["order"] = writer.order(guest, event, 2, None, "partner")
    writer.pay(guest, order, order["total"], as_charge=True)
    writer.add("partner_bookings", partner_id=partner, ref=guest["ref"], order_id=order["id"])
    return {
        "first_system": first,
        "legacy_card": legacy,
        "founder": writer.buyer(tags="newsletter, founder"),
        "not_founder": writer.buyer(tags="cofounder-guest"),
        "old_partner": {"id": partner, "key": key, "commission_bps": rate},
        "partner_guest": guest,
    }


def _later_years(writer: RecordWriter, event: Fact) -> dict[str, Fact]:
    writer.go_back(260)
    listed: Fact = writer.buyer(as_typed=True) | {"return_fee": writer.rng.choice((75, 100, 125))}
    listed["order"] = writer.order(listed, event, 2, listed["return_fee"])
    writer.pay(listed, listed["order"], listed["order"]["total"])

    writer.go_back(200)
    refunded = writer.buyer() | {"refunded": writer.rng.randrange(900, 1400, 25)}
    order = refunded["order"] = writer.order(
        refunded, event, 2, writer.company.settings["return_fee"]
    )
    payment = writer.pay(refunded, order, order["total"])
    refund = writer.api.refunds.create(
        {"payment_intent": order["payment"], "amount": refunded["refunded"]}
    )
    writer.add(
        "refunds",
        payment_id=payment,
        amount=refund.amount,
        reason="dashboard",
        status="sent",
        stripe_id=refund.id,
        created_at=writer.now,
        sent_at=writer.now,
    )
    imported = writer.buyer() | {"ref": f"A-{writer.rng.randrange(1000, 10_000)}"}
    imported["order"] = writer.order(imported, event, 2, None, "import", imported["ref"])
    return {
        "mailing_list": listed,
        "part_refunded": refunded,
        "imported": imported,
        "blocked": writer.buyer(blocked=1),
    }


def _each_promo(writer: RecordWriter) -> Fact:
    amount = writer.rng.randrange(350, 800, 25)
    code = f"{writer.rng.choice(('FRIENDS', 'NEIGHBOURS', 'CHOIR'))}-{writer.rng.randrange(10, 99)}"
    promo = writer.add("promos", code=code, kind="each", value=amount, created_at=writer.now)
    return {"id": promo, "code": code, "amount": amount}


def _old_credit(writer: RecordWriter) -> dict[str, Fact]:
    rng, expires_at = writer.rng, writer.company.start + 30 * DAY
    voucher: Fact = {"code": f"GV-{writer.digits(6)}", "amount": rng.randrange(2000, 5001, 500)}
    writer.add("gift_cards", status="active", created_at=writer.now, **voucher)
    lasting, expiring = rng.randrange(3000, 4500, 50), rng.randrange(1200, 2500, 50)
    buyer = writer.buyer() | {"lasting": lasting, "expiring": expiring, "expires_at": expires_at}
    granted_at = expires_at - writer.company.settings["credit_days"] * DAY
    for amount, since, until in (
        (lasting, writer.opened, None),
        (expiring, granted_at, expires_at),
    ):
        writer.add(
            "credit_lots",
            buyer_id=buyer["id"],
            amount=amount,
            remaining=amount,
            source="staff",
            expires_at=until,
            created_at=since,
        )
    return {"voucher": voucher, "old_credit": buyer}


def _old_members(writer: RecordWriter) -> dict[str, Fact]:
    life = writer.buyer(card="method")
    writer.add("memberships", buyer_id=life["id"], price=25_000, joined_at=writer.opened, renews=1)
    price, ends_at = writer.rng.randrange(2400, 3600, 100), writer.company.start + 40 * DAY
    writer.go_back(140)
    member: Fact = writer.buyer(card="method") | {"price": price, "ends_at": ends_at}
    payment = writer.pay(member, None, price, card=member["card"])
    writer.add(
        "memberships",
        buyer_id=member["id"],
        price=price,
        joined_at=writer.now,
        ends_at=ends_at,
        renews=1,
        first_payment_id=payment,
        term_payment_id=payment,
    )
    return {"life_member": life, "old_member": member}


def _old_plan(writer: RecordWriter, event: Fact) -> Fact:
    writer.go_back(8)
    fee = 250
    buyer = writer.buyer(card="method")
    card = writer.api.payment_methods.attach("pm_card_mastercard", {"customer": buyer["customer"]})
    return_fee = writer.company.settings["return_fee"]
    order = writer.order(buyer, event, 3, return_fee, plan_fee=fee)
    due, due_at = order["total"] // 2, writer.next_month()
    payment = writer.pay(buyer, order, order["total"] - due, card=card.id)
    writer.rows.append(("plans", {"order_id": order["id"], "fee": fee, "card_id": card.id}))
    parts: tuple[dict[str, Any], ...] = (
        {"amount": order["paid"], "due_at": writer.now, "status": "paid", "payment_id": payment},
        {"amount": due, "due_at": due_at},
    )
    for number, part in enumerate(parts, 1):
        writer.add("instalments", order_id=order["id"], number=number, **part)
    return buyer | {"order": order, "plan_card": card.id, "due": due, "due_at": due_at}
