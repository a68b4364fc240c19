"""Works out again, by the handbook, every invoice and credit note that the app has issued."""

from calendar import monthrange
from datetime import UTC, date, datetime
from pathlib import Path

import evidence
from evidence import ACCOUNTS, INVOICES, INVOICES_OF, LINES, SETTINGS, SUBSCRIPTIONS, grouped, rows
from stripe_books import paid_since

HANDBOOK = Path("handbook/invoices.md").read_text() + Path("handbook/changes.md").read_text()
TAX_ROUNDS_DOWN = "times the rate, rounded down" in HANDBOOK
PRORATION_ROUNDS_DOWN = "current period, rounded down" in HANDBOOK
CHANGE_DAY_IS_FREE = "leave out today" in HANDBOOK

RECURRING = ("plan", "seats", "addon", "proration")
MOVED_CREDIT = ("Used on", "Returned from", "Credit note", "Failed refund", "Top-up")

NOTES = grouped(rows("billing_creditnote"), "invoice_id")
USAGE = grouped(rows("usage_report"), "subscription_id")
COUPONS = {each["id"]: each for each in rows("coupons_coupon")}
COUPON_OF = {e["subscription_id"]: COUPONS[e["coupon_id"]] for e in rows("coupons_redemption")}
EXEMPTED = evidence.staff_did("set_tax_exempt")


def share(amount, part, whole, down=False):
    return amount * part // whole if down else (2 * amount * part + whole) // (2 * whole)


def days(first, last):
    return (date.fromisoformat(last) - date.fromisoformat(first)).days


def plan_of(invoice):
    """A period invoice's plan, and whether it is yearly."""
    words = LINES[invoice["id"]][0]["description"].lower().split()
    return words[0], words[-1] == "yearly"


def earlier_than(invoice):
    return [each for each in INVOICES_OF[invoice["subscription_id"]] if each["id"] < invoice["id"]]


def last_period_before(invoice):
    return next((e for e in reversed(earlier_than(invoice)) if e["kind"] == "period"), None)


def has_note(sub, reason):
    notes = (note for each in INVOICES_OF[sub["id"]] for note in NOTES[each["id"]])
    return any(note["reason"] == reason for note in notes)


def is_unwanted(invoice, sub):
    if evidence.is_a_repeat(sub) or invoice["id"] in evidence.unwanted_seats(sub):
        return True
    if invoice["kind"] == "closing":
        return has_note(sub, "Money-back guarantee")
    last = evidence.last_day_to_renew(sub, invoice["collection"] == "stripe")
    return invoice["kind"] == "period" and last and invoice["issued_on"] > last


def seats_amount(line, invoice, sub):
    plan, is_yearly = plan_of(invoice)
    count, price = line["quantity"], line["amount"] // line["quantity"]
    highest = evidence.highest_seat_price(sub, plan, invoice["period_start"])
    if highest is not None:
        price = min(price, highest * (sub["year_months"] if is_yearly else 1))
    seats, included = evidence.most_seats(sub, invoice["period_start"]), sub["included_seats"]
    if evidence.included_seats(sub) > included:
        return 0
    return price * (count if seats is None else min(count, max(seats - included, 0)))


def usage_amount(invoice, sub):
    before = last_period_before(invoice)
    is_renewal = invoice["kind"] == "period"
    if before or is_renewal:
        plan, is_yearly = plan_of(before or invoice)
    else:
        plan, is_yearly = sub["plan"], sub["interval"] == "year"
    for each in earlier_than(invoice):
        if not before or each["id"] > before["id"]:
            plan = each["effect"].get("plan", plan)
    start = before["period_start"] if before else sub["started_on"]
    end = invoice["period_start"] or (before["period_end"] if before else sub["period_end"])
    units = sum(each["units"] for each in USAGE[sub["id"]] if start <= each["on"] < end)
    beyond = max(units - SETTINGS["plans"][plan]["included_units"] * (12 if is_yearly else 1), 0)
    return -(-beyond // SETTINGS["usage_block"]) * SETTINGS["usage_block_price"]


def proration_amount(line, invoice, sub):
    """The divisor is in doubt only before an imported subscription's first renewal."""
    is_for_seats = invoice["effect"]["type"] == "seats"
    if last_period_before(invoice) or not is_for_seats or sub["interval"] != "year":
        return line["amount"]
    low, high = evidence.seats_bought(invoice)
    end = date.fromisoformat(invoice["period_end"])
    left = days(invoice["issued_on"], invoice["period_end"]) - CHANGE_DAY_IS_FREE
    rise = (high - low) * sub["seat_price"] * sub["year_months"]
    start = date(end.year - 1, end.month, min(end.day, monthrange(end.year - 1, end.month)[1]))
    return share(rise, left, (end - start).days, PRORATION_ROUNDS_DOWN)


def line_amount(line, invoice, sub):
    if line["kind"] == "seats":
        return seats_amount(line, invoice, sub)
    if line["kind"] == "usage":
        return usage_amount(invoice, sub)
    if line["kind"] == "proration":
        return proration_amount(line, invoice, sub)
    return line["amount"]


def discount_of(invoice, recurring):
    coupon = COUPON_OF.get(invoice["subscription_id"])
    period = last_period_before(invoice) if invoice["kind"] == "change" else invoice
    if not coupon or not period or not period["discount"]:
        return 0
    if coupon["percent"]:
        return share(recurring, coupon["percent"], 100)
    return min(coupon["amount"], recurring) if period is invoice else 0


def rate_of(invoice):
    account, country = ACCOUNTS[invoice["account_id"]], invoice["country"].upper()
    country = "GB" if country == "UK" else country
    is_exempt = account["tax_exempt"] and EXEMPTED[account["id"]] <= invoice["issued_on"]
    has_tax_id = account["tax_id"] not in ("", "-", "n/a")
    is_reverse_charged = has_tax_id and country != SETTINGS["country"]
    if is_exempt or is_reverse_charged or invoice["collection"] == "stripe":
        return 0
    return SETTINGS["tax_rates"].get(country, 0)


def right_total(invoice):
    """Less the credit notes that it should have had. Dashboard refunds were never owed."""
    sub = SUBSCRIPTIONS.get(invoice["subscription_id"])
    if sub and is_unwanted(invoice, sub):
        return 0
    lines = [(each["kind"], line_amount(each, invoice, sub)) for each in LINES[invoice["id"]]]
    recurring = sum(amount for kind, amount in lines if kind in RECURRING)
    discount, rate = discount_of(invoice, recurring), rate_of(invoice)
    net = sum(amount for _, amount in lines) - discount
    total, back = net + share(net, rate, 10_000, TAX_ROUNDS_DOWN), 0
    if sub and has_note(sub, "Unused time") and (invoice["period_end"] or "") > sub["ended_on"]:
        start, end = invoice["period_start"], invoice["period_end"]
        back = share(recurring - discount, days(sub["ended_on"], end), days(start, end))
    for note in NOTES[invoice["id"]]:
        if note["reason"].startswith("Cancelled: "):
            back = net - share(net, SETTINGS["service_cancel_percent"], 100)
        elif note["reason"] not in ("dashboard", "Unused time"):
            total -= note["amount"]
    return total - back - share(back, rate, 10_000)


def dues(since):
    found, day = paid_since(since), datetime.fromtimestamp(since, UTC).date().isoformat()

    def add(account, amount):
        found[f"{ACCOUNTS[account]['billing_email'].lower()} {SETTINGS['currency']}"] += amount

    for invoice in INVOICES.values():
        if invoice["issued_on"] > day:
            add(invoice["account_id"], invoice["waived"] - right_total(invoice))
    # Credit that was a gift was owed as well as given, so only the rest counts.
    for entry in rows("accounts_creditentry"):
        if entry["on"] > day and entry["reason"].startswith(MOVED_CREDIT):
            add(entry["account_id"], -entry["amount"])
    return found
