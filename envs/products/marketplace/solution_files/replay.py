"""Works each order out again by the handbook, from what was asked for and when."""

import json
import math
import sqlite3
from collections import defaultdict
from fractions import Fraction
from functools import cache
from pathlib import Path

SETTINGS = json.loads(Path("config/business.json").read_text())
DB = sqlite3.connect("var/app.db")
DB.row_factory = sqlite3.Row

PAGES = {path.stem: path.read_text() for path in Path("handbook").glob("*.md")}
COMMISSION_ROUNDS_DOWN = "of its proceeds, rounded down" in PAGES["pricing"]
SHIPPING_ADDS_UP = "is the sum of its listings'" in PAGES["pricing"]
CONVERSION_ROUNDS_UP = "`currency`, rounded up" in PAGES["pricing"]
SERVICE_FEE_IS_KEPT = "service fee is never returned" in PAGES["orders"]
COMMISSION_IS_KEPT = "We keep our commission and the parcel fee" in PAGES["refunds"]
FRAUD_IS_OURS = "the company bears it" in PAGES["disputes"]


@cache
def rows(table):
    """A feature that is not built has no table."""
    is_there = DB.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [table]).fetchone()
    return [*map(dict, DB.execute(f"SELECT * FROM {table} ORDER BY rowid"))] if is_there else []


@cache
def by(table, column):
    groups = defaultdict(list)
    for row in rows(table):
        groups[row[column]].append(row)
    return groups


def find(table, row_id):
    return by(table, "id")[row_id][0]


def staff_did(path):
    """When. Only the audit trail has it."""
    return [each["created_at"] for each in by("audit", "path")[f"/api/staff/{path}"]]


def nearest(exact):
    return math.floor(exact + Fraction(1, 2))


def percent(amount, rate, rounded=nearest):
    return rounded(amount * Fraction(str(rate)) / 100)


def split(amount, weights):
    parts = [amount * each // (sum(weights) or 1) for each in weights]
    for index in [n for n, each in enumerate(weights) if each][: amount - sum(parts)]:
        parts[index] += 1
    return parts


def convert(amount, order):
    exact = amount * Fraction(order["rate"]) / (100 if order["currency"] == "jpy" else 1)
    return math.ceil(exact) if CONVERSION_ROUNDS_UP else nearest(exact)


def is_early(order):
    """Orders from before today's checkout have no payment method, and are not in question."""
    return not order["payment_method"]


def replayed_orders():
    """The paid ones, each with its `parcels` and the `kept` part of its right `charged`."""
    for order in rows("orders"):
        if order["status"] == "paid" and not is_early(order):
            price(order)
            for _, happen, *details in sorted(events(order), key=lambda each: each[0]):
                happen(order, *details)
            back = Fraction(order["charged"] * order["refunded"], order["card_amount"])
            yield order | {"kept": order["charged"] - nearest(back)}


def price(order):
    buyer, credit = find("buyers", order["buyer_id"]), order["total"] - order["card_amount"]
    changes = staff_did(f"buyers/{buyer['id']}")
    is_exempt = buyer["tax_exempt"] and max(changes, default=0) <= order["created_at"]
    tax = 0 if is_exempt else SETTINGS["tax_percent"].get(order["country"], 0)
    parcels = order["parcels"] = by("parcels", "order_id")[order["id"]]
    for parcel in parcels:
        price_parcel(order, parcel, tax)
    net = sum(line["net"] for parcel in parcels for line in parcel["lines"])
    fee = max(percent(net, SETTINGS["service_fee_percent"]), SETTINGS["service_fee_min"])
    has_fee = order["channel"] != "staff" and buyer["tier"] != "charter"
    fee = min(fee, SETTINGS["service_fee_max"]) * has_fee
    cover = sum(each["fee"] for each in by("covers", "order_id")[order["id"]])
    order["card_amount"] = sum(each["left"] for each in parcels) + fee + cover - credit
    order["charged"], order["refunded"] = convert(order["card_amount"], order), 0
    order["returned_fees"] = cover + fee * (not SERVICE_FEE_IS_KEPT)


def price_parcel(order, parcel, tax):
    seller = find("sellers", parcel["seller_id"])
    plans = by("plans", "seller_id")[seller["id"]]
    is_pro = any(each["started_at"] <= order["created_at"] for each in plans)
    lines = parcel["lines"] = by("lines", "parcel_id")[parcel["id"]]
    for line in lines:
        if order["channel"] == "repeat":
            line["company_discount"] += line["seller_discount"]
            line["seller_discount"] = 0
        line["proceeds"] = line["unit_price"] * line["quantity"] - line["seller_discount"]
        line["net"], line["returned"] = line["proceeds"] - line["company_discount"], 0
        line["tax"], line["commission"] = (
            percent(line["net"], tax),
            commission(seller, line, is_pro),
        )
    proceeds = sum(each["proceeds"] for each in lines)
    prices = [shipping_of(find("listings", each["listing_id"])) for each in lines]
    is_free = "free_shipping" in PAGES and proceeds >= SETTINGS["free_shipping_from"]
    shipping = parcel["shipping"] = 0 if is_free else (sum if SHIPPING_ADDS_UP else max)(prices)
    parcel["parcel_fee"] = 0 if is_pro or seller["terms"] == "founding" else SETTINGS["parcel_fee"]
    parcel["left"] = sum(each["net"] + each["tax"] for each in lines) + shipping
    ours = sum(each["commission"] for each in lines) + parcel["parcel_fee"]
    parcel |= {"earnings": proceeds + shipping - ours, "fees": 0, "is_cancelled": False}


def shipping_of(listing):
    stored = listing["shipping"]
    return int(Fraction(listing["shipping_text"]) * 100) if stored is None else stored


def commission(seller, line, is_pro):
    usual = SETTINGS["commission_percent"][line["category"]] - SETTINGS["plan_points"] * is_pro
    points = seller["commission_bps"]
    agreed = seller["commission_percent"] if points is None else points / 100
    rate = usual if agreed is None else min(agreed, usual) if is_pro else agreed
    whole = percent(line["proceeds"], rate, math.floor if COMMISSION_ROUNDS_DOWN else nearest)
    is_capped = "commission_cap" in PAGES
    return min(whole, SETTINGS["commission_cap"] * line["quantity"]) if is_capped else whole


def events(order):
    """Each is a time, a function and its arguments. Dashboard refunds count as paid, not owed."""
    for parcel in order["parcels"]:
        if parcel["cancelled_at"]:
            yield parcel["cancelled_at"], cancel, parcel
        for asked in by("returns", "parcel_id")[parcel["id"]]:
            items = by("return_items", "return_id")[asked["id"]]
            units = {each["line_id"]: each["quantity"] for each in items}
            if asked["status"] == "approved":
                yield asked["created_at"], take_back, parcel, units, asked["reason"]
        for made in by("refunds", "parcel_id")[parcel["id"]]:
            is_sellers = made["funded_by"] == "seller"
            if made["kind"] == "goodwill":
                yield (
                    made["created_at"],
                    refund,
                    parcel,
                    made["amount"],
                    made["amount"] * is_sellers,
                )
            elif made["kind"] == "claim":
                units = {each["id"]: each["quantity"] for each in parcel["lines"]}
                yield made["created_at"], take_back, parcel, units, "faulty", is_sellers
        for line in parcel["lines"]:
            for moment in staff_did(f"listings/{line['listing_id']}/recall"):
                if parcel["shipped_at"]:
                    yield moment, take_back, parcel, {line["id"]: line["quantity"]}, "faulty"
    for dispute in by("disputes", "order_id")[order["id"]]:
        if dispute["status"] == "lost" and not (
            FRAUD_IS_OURS and dispute["reason"] == "fraudulent"
        ):
            yield dispute["closed_at"], lose, dispute["amount"]


def refund(order, parcel, amount, given_back):
    cut = max(amount - parcel["left"], 0)
    order["refunded"] += amount - cut
    parcel["left"] -= amount - cut
    parcel["earnings"] -= max(given_back - cut, 0)


def cancel(order, parcel):
    parcel["is_cancelled"], parcel["earnings"] = True, 0
    is_last = all(each["is_cancelled"] for each in order["parcels"])
    order["refunded"] += parcel["left"] + order["returned_fees"] * is_last
    recalls = (staff_did(f"listings/{each['listing_id']}/recall") for each in parcel["lines"])
    was_staffs = staff_did(f"parcels/{parcel['id']}/cancel") or any(recalls)
    was_charged = any(each["kind"] == "fee" for each in by("entries", "reference")[parcel["id"]])
    parcel["fees"] += SETTINGS["cancel_fee"] * (was_charged and not was_staffs)


def take_back(order, parcel, units, reason, is_sellers=True):
    shares = dict.fromkeys(("net", "tax", "proceeds", "commission"), 0)
    for line in parcel["lines"]:
        before, whole = line["returned"], line["quantity"]
        line["returned"] = min(before + units.get(line["id"], 0), whole)
        for name in shares:
            shares[name] += line[name] * line["returned"] // whole - line[name] * before // whole
    if reason == "faulty":
        extra, parcel["shipping"] = parcel["shipping"], 0
    else:
        extra = -percent(shares["net"], SETTINGS["restocking_percent"])
    given_back = shares["proceeds"] - shares["commission"] * (not COMMISSION_IS_KEPT) + extra
    refund(order, parcel, shares["net"] + shares["tax"] + extra, given_back * is_sellers)


def lose(order, amount):
    parcels = [each for each in order["parcels"] if not each["is_cancelled"]]
    weights = [each["left"] for each in parcels]
    parts, fees = split(amount, weights), split(SETTINGS["dispute_fee"], weights)
    for parcel, part, fee in zip(parcels, parts, fees, strict=True):
        parcel["earnings"] -= min(part, max(parcel["earnings"], 0))
        parcel["fees"] += fee
