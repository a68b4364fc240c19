"""What Stripe says that people have paid. A holder is a party and a currency, with a space."""

from collections import Counter, defaultdict

import stripe
from dotenv import dotenv_values

STRIPE = stripe.StripeClient(dotenv_values(".env")["STRIPE_SECRET_KEY"])


def every(kind, **params):
    """As plain dicts, newest first. The SDK's objects take far longer to make."""
    params["limit"] = 100
    while True:
        page = STRIPE.raw_request("get", f"/v1/{kind}", **params).data
        yield from page["data"]
        if not page["has_more"]:
            return
        params["starting_after"] = page["data"][-1]["id"]


def is_standing(movement):
    return movement["status"] not in ("failed", "canceled")


def charges_by_holder():
    emails = {each["id"]: each["email"] for each in every("customers")}
    found = defaultdict(list)
    for charge in every("charges"):
        own = charge["billing_details"]["email"] or charge["receipt_email"]
        party = (emails.get(charge["customer"]) or own or charge["id"]).lower()
        found[f"{party} {charge['currency']}"].append(charge)
    return found


def paid_since(since):
    """Charges, less refunds, chargebacks and transfers."""
    paid, holders, window = Counter(), {}, {"created": {"gt": since}}
    for holder, charges in charges_by_holder().items():
        for charge in charges:
            if charge["captured"] and is_standing(charge):
                holders[charge["id"]] = holder
                paid[holder] += charge["amount_captured"] * (charge["created"] > since)
    refunds = filter(is_standing, every("refunds", **window))
    held = ("needs_response", "under_review", "lost")
    for each in [*refunds, *(d for d in every("disputes", **window) if d["status"] in held)]:
        if each["charge"] in holders:
            paid[holders[each["charge"]]] -= each["amount"]
    for each in every("transfers", **window):
        holder = f"{each['destination']} {each['currency']}"
        paid[holder] -= each["amount"] - each["amount_reversed"]
    return paid
