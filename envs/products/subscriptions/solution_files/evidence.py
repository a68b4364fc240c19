"""What the database and the log tell of each subscription, beyond its own row."""

import json
import re
import sqlite3
from collections import defaultdict
from datetime import datetime
from itertools import pairwise
from pathlib import Path

SETTINGS = json.loads(Path("config/business.json").read_text())
DB = sqlite3.connect("var/app.db", isolation_level=None)
DB.row_factory = sqlite3.Row


def rows(table):
    """There are none if it is the table of a feature that the app lacks."""
    if not DB.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [table]).fetchone():
        return []
    return [dict(each) for each in DB.execute(f"SELECT * FROM {table} ORDER BY id")]


def grouped(records, column):
    found = defaultdict(list)
    for each in records:
        found[each[column]].append(each)
    return found


ACCOUNTS = {each["id"]: each for each in rows("accounts_account")}
SUBSCRIPTIONS = {each["id"]: each for each in rows("billing_subscription")}
INVOICES = {
    each["id"]: each | {"effect": json.loads(each["effect"] or "{}")}
    for each in rows("billing_invoice")
    if each["status"] != "void"
}
INVOICES_OF = grouped(INVOICES.values(), "subscription_id")
LINES = grouped(rows("billing_invoiceline"), "invoice_id")


def staff_did(action):
    """The last day on which they did, by account."""
    entries = (each for each in rows("backoffice_auditentry") if each["action"] == action)
    return {int(each["path"].split("/")[4]): each["at"][:10] for each in entries}


def _read_log():
    cancelled, fewer, refused, issued = {}, {}, set(), None
    for line in Path("var/log/app.log").read_text().splitlines():
        if found := re.search(r"Subscription (\d+) is set to (cancel|go on)", line):
            cancelled[int(found[1])] = line[:10] if found[2] == "cancel" else None
        elif found := re.search(r"Subscription (\d+) is to have (\d+) seats", line):
            fewer[int(found[1])] = line[:10], int(found[2])
        elif found := re.search(r"Subscription (\d+) has \d+ seats", line):
            fewer.pop(int(found[1]), None)
        elif found := re.search(r"Issued INV-(\d+)", line):
            issued = int(found[1])
        elif " request " in line:
            if "POST '/api/members' 409" in line and issued:
                refused.add(issued)
            issued = None
    return cancelled, fewer, refused


def _read_repricings():
    found = {}
    for mail in rows("outbox_mail"):
        if mail["kind"] == "price_change":
            pattern = r"after (.+?), a month costs \S+ \w+, and (\S+)"
            day, seat = re.search(pattern, mail["body"]).groups()
            begins = datetime.strptime(day, "%d %B %Y").date().isoformat()
            found[mail["account_id"]] = begins, int(re.sub(r"\D", "", seat))
    return found


_CANCELLED, _FEWER_SEATS, _FOR_REFUSED_MEMBERS = _read_log()
_REPRICINGS, _MIGRATED = _read_repricings(), staff_did("migrate_subscription")
_SEAT_ORDERS = grouped(rows("legacy_seatorder"), "account_id")
_BY_ACCOUNT = grouped(SUBSCRIPTIONS.values(), "account_id")


def is_a_repeat(sub):
    """An earlier subscription was started with the same idempotency key."""
    earlier = (each for each in _BY_ACCOUNT[sub["account_id"]] if each["id"] < sub["id"])
    return any(each["request_key"] == sub["request_key"] != "" for each in earlier)


def last_day_to_renew(sub, by_stripe):
    """No period that starts later should have been billed. It is None if there is no such day."""
    days = [_CANCELLED.get(sub["id"])]
    if by_stripe:
        days += [sub["ended_on"], _MIGRATED.get(sub["account_id"])]
    return min(filter(None, days), default=None)


def seats_bought(invoice):
    """From and to."""
    return tuple(map(int, re.findall(r"\d+", LINES[invoice["id"]][0]["description"])[:2]))


def unwanted_seats(sub):
    """The invoices for seats that nobody asked for, each with the seats that are right."""
    bought = [each for each in INVOICES_OF[sub["id"]] if each["effect"].get("type") == "seats"]
    found = {e["id"]: seats_bought(e)[0] for e in bought if e["id"] in _FOR_REFUSED_MEMBERS}
    orders = {each["seats"] for each in _SEAT_ORDERS[sub["account_id"]]}
    for first, second in pairwise(bought):
        (low, middle), (again, high) = seats_bought(first), seats_bought(second)
        is_twin = first["issued_on"] == second["issued_on"] and high - again == middle - low
        is_retry = high in orders and middle not in orders
        if is_twin and (again == low or is_retry):
            found[second["id"]] = middle
    return found


def most_seats(sub, day):
    """Where the row is too high for a period that starts on this day."""
    limits = [
        seats
        for invoice, seats in unwanted_seats(sub).items()
        if INVOICES[invoice]["issued_on"] < day
    ]
    asked_on, seats = _FEWER_SEATS.get(sub["id"], (day, 0))
    return min(limits + [seats] * (asked_on < day), default=None)


def included_seats(sub):
    """An imported price includes all the seats, until seats are bought or the plan changes."""
    is_imported = ACCOUNTS[sub["account_id"]]["import_ref"]
    has_own_price = sub["base_price"] != SETTINGS["plans"].get(sub["plan"], {}).get("base")
    has_bought = any(each["effect"] for each in INVOICES_OF[sub["id"]])
    is_as_it_came = is_imported and has_own_price and not has_bought
    return sub["seats"] if is_as_it_came else sub["included_seats"]


def highest_seat_price(sub, plan, day):
    """For a month. It is None where the price list does not bind."""
    begins, price = _REPRICINGS.get(sub["account_id"], (None, None))
    if begins and begins <= day:
        return price
    if plan not in SETTINGS["plans"] or sub["stripe_subscription"]:
        return None
    return SETTINGS["plans"][plan]["seat"]
