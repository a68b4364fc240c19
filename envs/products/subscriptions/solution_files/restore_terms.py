"""Gives each live subscription the seats and prices that it should have. No money moves."""

from datetime import date, timedelta

import evidence

for sub in evidence.SUBSCRIPTIONS.values():
    if sub["kind"] == "standard" and sub["status"] not in ("ended", "cancelled"):
        tomorrow = (date.today() + timedelta(days=1)).isoformat()
        has_bought = evidence.unwanted_seats(sub)
        seats = evidence.most_seats(sub, tomorrow if has_bought else sub["period_start"])
        price = evidence.highest_seat_price(sub, sub["plan"], sub["period_start"])
        evidence.DB.execute(
            "UPDATE billing_subscription SET seats = ?, seat_price = ?, included_seats = ?"
            " WHERE id = ?",
            [
                sub["seats"] if seats is None else seats,
                sub["seat_price"] if price is None else min(price, sub["seat_price"]),
                evidence.included_seats(sub),
                sub["id"],
            ],
        )
