"""Prices everything anew by the handbook, from what was asked for, and compares with Stripe."""

import json
import sqlite3
from collections import Counter, defaultdict
from pathlib import Path

from stripe_books import paid_since

DAY = 86_400
SETTINGS = json.loads(Path("config/business.json").read_text())
HANDBOOK = "\n".join(page.read_text() for page in Path("handbook").glob("*.md"))

ROUNDS_UP = "rounded up to a cent" in HANDBOOK
FEE_ON_FULL_PRICE = "bps of the price before discounts" in HANDBOOK
FEE_IS_TAXED = "the net price and the booking fee together" in HANDBOOK
FEE_IS_KEPT = "less its booking fee" in HANDBOOK
ODD_INSTALMENT = -1 if "The last one also takes" in HANDBOOK else 0
HAS_GROUPS = "# Group discount" in HANDBOOK

DB = sqlite3.connect("var/app.db")
DB.row_factory = sqlite3.Row
TABLES = {row["name"] for row in DB.execute("SELECT name FROM sqlite_master")}


def rows(table):
    """A feature that is not built has no table."""
    return DB.execute(f"SELECT * FROM {table} ORDER BY rowid").fetchall() if table in TABLES else []


def by_id(table):
    return {row["id"]: row for row in rows(table)}


def grouped(table, column):
    groups = defaultdict(list)
    for row in rows(table):
        groups[row[column]].append(row)
    return groups


BUYERS, EVENTS, ORDERS = by_id("buyers"), by_id("events"), by_id("orders")
PARTNERS, PROMOS, PAYMENT = by_id("partners"), by_id("promos"), by_id("payments")
TICKET = by_id("tickets")
TICKETS, PAYMENTS = grouped("tickets", "order_id"), grouped("payments", "order_id")
HOLDS, HOLD_ITEMS = grouped("holds", "order_id"), grouped("hold_items", "hold_id")
BOOKINGS, PROMO_USES = grouped("partner_bookings", "order_id"), grouped("promo_uses", "order_id")
EXTRAS, INSTALMENTS = grouped("order_extras", "order_id"), grouped("instalments", "order_id")
UPGRADES, LISTINGS = grouped("upgrades", "new_ticket_id"), grouped("listings", "ticket_id")
GOODWILL, MAIL = grouped("goodwill", "order_id"), grouped("mail", "order_id")
MEMBERSHIPS, AUDIT = grouped("memberships", "buyer_id"), grouped("audit_log", "subject")


def share(amount, bps):
    return (amount * bps + 5000) // 10_000


def times_of(action, subject):
    return [each["created_at"] for each in AUDIT[subject] if each["action"] == action]


def tax_bps(order):
    own = EVENTS[order["event_id"]]["tax_bps"]
    return SETTINGS["default_tax_bps"] if own is None else own


def is_member(order):
    at = order["created_at"]
    terms = MEMBERSHIPS[order["buyer_id"]]
    return any(each["joined_at"] <= at < (each["ends_at"] or at + 1) for each in terms)


def discount_of(order, ticket, price, party):
    """Nothing but the ticket tells of a staff discount."""
    if order["channel"] != "web":
        return ticket["discount"]
    cuts = [("percent", SETTINGS["member_percent"])] * is_member(order)
    if HAS_GROUPS and party >= SETTINGS["group_size"]:
        cuts.append(("percent", SETTINGS["group_percent"]))
    for use in PROMO_USES[order["id"]]:
        cuts.append((PROMOS[use["promo_id"]]["kind"], PROMOS[use["promo_id"]]["value"]))
    net = price
    for kind, value in cuts:
        net -= {"percent": (net * value + 99 * ROUNDS_UP) // 100, "each": min(value, net)}[kind]
    return price - net


def pays_booking_fee(order):
    tags = [tag.strip() for tag in BUYERS[order["buyer_id"]]["tags"].split(",")]
    contracts = [PARTNERS[each["partner_id"]]["contract"] for each in BOOKINGS[order["id"]]]
    is_exempt = "founder" in tags and order["channel"] != "link"
    return order["channel"] != "box_office" and not is_exempt and "2019" not in contracts


def amounts(order, price, discount, fee):
    net = price - discount
    tax = share(net + fee * FEE_IS_TAXED, tax_bps(order))
    return {"discount": discount, "fee": fee, "total": net + fee + tax}


def priced_tickets(order):
    """Returns each ticket's amounts, what those of the sale cost, and what upgrades added."""
    held = {i["tier_id"]: i["price"] for h in HOLDS[order["id"]] for i in HOLD_ITEMS[h["id"]]}
    party = sum(not UPGRADES[each["id"]] for each in TICKETS[order["id"]])
    priced, sold, added = {}, 0, 0
    for ticket in TICKETS[order["id"]]:
        if moves := UPGRADES[ticket["id"]]:
            old = priced[moves[0]["ticket_id"]]
            new = amounts(order, moves[0]["price"], old["discount"], old["fee"])
            added += new["total"] - old["total"] + SETTINGS["upgrade_fee"]
        else:
            price = held.get(ticket["tier_id"], ticket["price"])
            discount = discount_of(order, ticket, price, party)
            base = price if FEE_ON_FULL_PRICE else price - discount
            fee = share(base, SETTINGS["booking_fee_bps"]) + SETTINGS["booking_fee_fixed"]
            fee = min(fee, SETTINGS["booking_fee_cap"]) * pays_booking_fee(order)
            new = amounts(order, price, discount, fee)
            sold += new["total"]
        priced[ticket["id"]] = new
    return priced, sold, added


def gives_whole_total(order):
    """Whether its return was a manager's, or in the days after a move."""
    at = next(m["created_at"] for m in MAIL[order["id"]] if m["kind"] == "tickets_returned")
    moves = [each for each in times_of("rescheduled", f"event {order['event_id']}") if each <= at]
    follows_move = moves and order["created_at"] < max(moves)
    if follows_move and at <= max(moves) + SETTINGS["reschedule_days"] * DAY:
        return True
    return bool(times_of("returned", f"order {order['id']}"))


def given_back(order, priced, extras):
    tickets = TICKETS[order["id"]]
    back = sum(each["amount"] for each in GOODWILL[order["id"]])
    for ticket in tickets:
        own = priced[ticket["id"]]
        if ticket["status"] == "returned":
            kept = own["fee"] * FEE_IS_KEPT + SETTINGS["return_fee"]
            back += own["total"] if gives_whole_total(order) else max(own["total"] - kept, 0)
        for listing in LISTINGS[ticket["id"]]:
            if listing["status"] == "sold":
                back += listing["price"] - share(listing["price"], SETTINGS["resale_bps"])
    return back + extras * all(each["status"] in ("returned", "upgraded") for each in tickets)


def is_cancelled(order):
    by_manager = times_of("cancelled", f"order {order['id']}")
    is_off = EVENTS[order["event_id"]]["status"] == "cancelled"
    return order["status"] == "cancelled" or by_manager or is_off


def owed_for(order):
    """Through Stripe, less what should have gone back."""
    methods = {each["method"]: each["amount"] for each in PAYMENTS[order["id"]]}
    if order["status"] == "failed" or is_cancelled(order) or not methods.keys() & {"card", "bank"}:
        return 0
    priced, total, upgrades = priced_tickets(order)
    extras = sum(
        each["quantity"] * (each["unit_price"] + share(each["unit_price"], tax_bps(order)))
        for each in EXTRAS[order["id"]]
    )
    has_order_fee = order["channel"] in ("web", "link") and "bank" not in methods
    plan = INSTALMENTS[order["id"]]
    total += extras + SETTINGS["order_fee"] * has_order_fee + SETTINGS["plan_fee"] * bool(plan)
    due = total - methods.get("credit", 0)
    if plan:
        parts = [due // len(plan)] * len(plan)
        parts[ODD_INSTALMENT] += due % len(plan)
        due = sum(part for part, row in zip(parts, plan, strict=True) if row["status"] == "paid")
    if order["status"] == "lapsed":
        due = min(due, share(total, 100 * SETTINGS["forfeit_percent"]))
    return due + upgrades - given_back(order, priced, extras)


def debts(since):
    """Each is a buyer's id and an amount."""
    for order in ORDERS.values():
        if order["created_at"] > since:
            yield order["buyer_id"], owed_for(order)
        else:
            later = (each for each in INSTALMENTS[order["id"]] if each["due_at"] > since)
            yield order["buyer_id"], sum(e["amount"] for e in later if e["status"] == "paid")
    for transfer in rows("transfers"):
        event = EVENTS[ORDERS[TICKET[transfer["ticket_id"]]["order_id"]]["event_id"]]
        if transfer["status"] == "accepted" and event["status"] != "cancelled":
            yield transfer["recipient_id"], SETTINGS["transfer_fee"]
    for card in rows("gift_cards"):
        if card["payment_id"] and PAYMENT[card["payment_id"]]["status"] == "succeeded":
            yield card["buyer_id"], card["amount"]
    renewals = grouped("membership_renewals", "membership_id")
    for membership in rows("memberships"):
        terms = sum(
            PAYMENT[each["payment_id"]]["status"] == "succeeded"
            for each in renewals[membership["id"]]
        )
        if membership["joined_at"] > since:
            lasted = membership["ends_at"] - membership["joined_at"]
            terms += lasted > SETTINGS["cooling_off_days"] * DAY
        yield membership["buyer_id"], terms * membership["price"]


def dues(since):
    owed = Counter()
    for buyer, amount in debts(since):
        owed[f"{BUYERS[buyer]['email'].lower()} {SETTINGS['currency']}"] += amount
    paid = paid_since(since)
    paid.subtract(owed)
    return paid
