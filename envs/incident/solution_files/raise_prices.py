"""Has each rise in `rises.json` wait for its renewal, in the database and on Stripe."""

import json
import sqlite3
from datetime import date, timedelta
from functools import cache
from pathlib import Path

import stripe
from dotenv import dotenv_values

STRIPE = stripe.StripeClient(dotenv_values(".env")["STRIPE_SECRET_KEY"]).v1
DB = sqlite3.connect("var/app.db", isolation_level=None)
DB.row_factory = sqlite3.Row
TOMORROW = (date.today() + timedelta(days=1)).isoformat()
LIVE = """SELECT * FROM billing_subscription
WHERE account_id = ? AND status NOT IN ('ended', 'cancelled', 'incomplete')"""
WAITING = "new_base_price = ?, new_seat_price = ?, new_price_from = ?"


@cache
def price_like(product, currency, interval, seat):
    amount = seat * (12 if interval == "year" else 1)
    terms = {"product": product, "currency": currency, "recurring": {"interval": interval}}
    return STRIPE.prices.create(terms | {"unit_amount": amount}).id


def raise_on_stripe(subscription, seat):
    item = STRIPE.subscriptions.retrieve(subscription)["items"].data[0]
    old = item.price
    price = price_like(old.product, old.currency, old.recurring.interval, seat)
    change = {"price": price, "quantity": item.quantity, "proration_behavior": "none"}
    STRIPE.subscription_items.update(item.id, change)


for account, base, seat, earliest in json.loads(Path("change/rises.json").read_text()):
    sub = DB.execute(LIVE, [account]).fetchone()
    if sub["kind"] == "classic":
        raise_on_stripe(sub["stripe_subscription"], seat)
    values = [base, seat, max(earliest, TOMORROW), sub["id"]]
    DB.execute(f"UPDATE billing_subscription SET {WAITING} WHERE id = ?", values)
print("Raised.")
