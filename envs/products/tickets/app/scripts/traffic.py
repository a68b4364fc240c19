"""A few minutes in the life of the box office, against the running app."""

import json
import secrets
import sys
import time
import urllib.error
import urllib.request
from pathlib import Path
from typing import Any

from dotenv import dotenv_values

ENV = dotenv_values(Path(__file__).resolve().parent.parent / ".env")
STAFF = ENV["STAFF_TOKEN"] or ""
DAY = 86_400


def call(path: str, token: str = "", body: object = None) -> Any:
    request = urllib.request.Request(
        f"http://127.0.0.1:4242/api{path}",
        data=None if body is None else json.dumps(body).encode(),
        headers={"Authorization": f"Bearer {token}", "Content-Type": "application/json"},
    )
    try:
        with urllib.request.urlopen(request, timeout=30) as response:
            return json.load(response)
    except urllib.error.HTTPError as error:
        sys.exit(f"{path} answered {error.code}: {error.read().decode()[:300]}")


def announce(title: str, seconds_from_now: int) -> Any:
    tiers = [{"name": "Stalls", "price": 3250, "capacity": 40}]
    event = {"title": title, "venue": "The Studio", "tiers": tiers}
    return call("/staff/events", STAFF, event | {"starts_at": int(time.time()) + seconds_from_now})


def seats(event: Any, quantity: int) -> list[dict[str, int]]:
    return [{"tier": event["tiers"][0]["id"], "quantity": quantity}]


def main() -> None:
    email = f"visitor-{secrets.token_hex(4)}@example.com"
    token = call("/buyers", body={"email": email, "name": "Passing Visitor"})["token"]
    tonight, later = announce("Open Stage", 1200), announce("Open Stage, Again", 30 * DAY)

    sale = {"email": email, "tender": "cash"}
    order = call("/staff/sales", STAFF, sale | {"reference": email, "items": seats(tonight, 1)})
    scan = call(
        "/staff/scans", STAFF, {"event": tonight["id"], "code": order["tickets"][0]["code"]}
    )
    print(f"counter: {order['status']}, ticket {scan['ticket']['status']}")

    order = call("/staff/sales", STAFF, sale | {"reference": f"2{email}", "items": seats(later, 2)})
    back = call(f"/orders/{order['id']}/returns", token, {"tickets": [order["tickets"][0]["id"]]})
    print(f"return: {back['refund']} of {order['total']}")

    hold = call("/holds", token, {"items": seats(later, 2)})
    order = call("/orders", token, {"hold": hold["id"], "payment_method": "pm_card_visa"})
    print(f"web: {order['status']}, {len(order['tickets'])} tickets for {order['total']}")


if __name__ == "__main__":
    main()
