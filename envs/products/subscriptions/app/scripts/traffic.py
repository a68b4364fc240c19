"""A new customer signs up, saves a card, subscribes and invites a colleague."""

import json
import secrets
from http.client import HTTPConnection
from typing import Any


def call(method: str, path: str, body: object = None, token: str = "") -> Any:
    headers = {"Content-Type": "application/json", "Authorization": f"Bearer {token}"}
    connection = HTTPConnection("localhost", 4242, timeout=30)
    connection.request(method, path, None if body is None else json.dumps(body), headers)
    response = connection.getresponse()
    text = response.read().decode()
    if response.status >= 300:
        raise SystemExit(f"{method} {path}: {response.status} {text[:300]}")
    return json.loads(text)


def main() -> None:
    domain = f"visitor-{secrets.token_hex(4)}.example.com"
    details = {"name": "Visitor Ltd", "email": f"owner@{domain}", "country": "US"}
    token = call("POST", "/api/signup", details)["token"]
    print("signed up")

    account = call("PUT", "/api/card", {"payment_method": "pm_card_visa"}, token)
    print(f"saved a card ending in {account['card']['last4']}")

    terms = {"plan": "team", "interval": "month", "seats": 3}
    invoice = call("POST", "/api/subscription", terms, token)["invoice"]
    print(f"subscribed: the invoice for {invoice['total']} is {invoice['status']}")

    member = call("POST", "/api/members", {"email": f"sam@{domain}", "role": "member"}, token)
    entitlements = call("GET", "/api/entitlements", token=member["token"])
    print(f"a colleague has: {', '.join(entitlements['features'])}")


if __name__ == "__main__":
    main()
