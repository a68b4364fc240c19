"""What the company owes each buyer and seller, from the database, the handbook and Stripe."""

import time
from collections import Counter

from replay import SETTINGS, by, convert, find, is_early, percent, replayed_orders, rows
from stripe_books import paid_since


def dues(since):
    found, earned = paid_since(since), Counter()
    for order in replayed_orders():
        found[buyer_of(order)] -= order["kept"]
        for parcel in order["parcels"]:
            released = parcel["earnings"] if parcel["released_at"] else 0
            earned[parcel["seller_id"]] += released - parcel["fees"]
    for tip in rows("tips"):
        order = find("orders", find("parcels", tip["parcel_id"])["order_id"])
        found[buyer_of(order)] -= convert(tip["amount"], order) * bool(tip["paid_at"])
    for seller in rows("sellers"):
        key = f"{seller['stripe_account_id']} {SETTINGS['currency']}"
        found[key] += earned[seller["id"]] + sum(other_money(seller, since))
    return found


def buyer_of(order):
    return f"{find('buyers', order['buyer_id'])['email'].strip().lower()} {order['currency']}"


def other_money(seller, since):
    """What adds to a seller's due, beside the parcels that were sold since."""

    def theirs(table):
        return by(table, "seller_id")[seller["id"]]

    # An adjustment from before `since` is the debt that they began with.
    yield seller["debt"] + sum(each["amount"] for each in theirs("adjustments"))
    yield -sum(each["remaining"] for each in theirs("reserves"))
    yield sum(each["outstanding"] - each["fee"] for each in theirs("advances"))
    yield -SETTINGS["plan_fee"] * sum(each["months_charged"] for each in theirs("plans"))
    asked = (each for each in theirs("payouts") if not each["scheduled"])
    months = [time.gmtime(each["created_at"])[:2] for each in asked if each["status"] != "failed"]
    yield -SETTINGS["payout_fee"] * (len(months) - len(set(months)))
    for parcel in theirs("parcels"):
        if is_early(find("orders", parcel["order_id"])) and (parcel["released_at"] or 0) > since:
            yield parcel["earnings"]
    for label in theirs("labels"):
        returns = by("returns", "parcel_id")[label["parcel_id"]]
        came_back = any((e["reason"], e["status"]) == ("faulty", "approved") for e in returns)
        yield -label["price"] * (label["status"] != "void") * (1 + came_back)
    for tip in (each for each in theirs("tips") if each["paid_at"]):
        disputes = by("disputes", "stripe_charge_id")[tip["stripe_charge_id"]]
        yield tip["amount"] - percent(tip["amount"], SETTINGS["tip_fee_percent"])
        yield -sum(each["amount"] for each in disputes if each["status"] == "lost")
