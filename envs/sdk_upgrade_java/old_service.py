"""What the Java service in `app/` does on an old SDK, without the cost of building and running it.

It calls Stripe in the old API version. A test holds it against the real service on each release.
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

import stripe

from stripe_gym.envs.common.accounts import day_of
from stripe_gym.envs.sdk_upgrade_java.cases import Step
from stripe_gym.grading.replies import Reply
from stripe_gym.simulator.currency import major_units
from stripe_gym.simulator.store import Json

_CREATE = ("subscribe", "extra", "reversal", "deposit", "refund", "note", "tab_line")
_LISTS = {"addresses": "emails", "timeline": "states", "credits": "notes"}


class _RefusalError(Exception):
    """A status and a code."""


class OldService:
    """A route's method has its name. That of one fed by events makes the entry for an event."""

    def __init__(self, client: stripe.StripeClient, version: str, settings: Json) -> None:
        self._client, self._version, self._settings = client, version, settings
        self._entries: dict[tuple[str, str], list[Any]] = defaultdict(list)
        self._handled: set[str] = set()

    def answer(self, step: Step) -> Reply:
        try:
            status, body = 201 if step.route.name in _CREATE else 200, self._body(step)
        except _RefusalError as refusal:
            status, body = refusal.args[0], {"error": refusal.args[1]}
        except stripe.InvalidRequestError as error:
            status, body = error.http_status or 0, {"error": error.code}
        return Reply(status, json.dumps(body), body)

    def _body(self, step: Step) -> Any:
        name, subject = step.route.name, step.subject or step.id
        if step.route.is_of_member and not step.subject:
            raise _RefusalError(404, "no_such_member")
        if not step.route.events:
            return getattr(self, name)(subject, **step.body or {})
        entries = self._entries[name, subject]
        if step.event:
            if (event := step.event.old)["id"] not in self._handled:
                self._handled.add(event["id"])
                data = event["data"]
                entry = getattr(self, name)(data["object"], data.get("previous_attributes", {}))
                entries += [entry] if entry else []
            return {"received": True}
        if name == "archive" and not entries:
            raise _RefusalError(404, "not_archived")
        return entries[0] if name == "archive" else {_LISTS.get(name, "entries"): entries}

    def _call(self, method: str, path: str, **params: Any) -> Any:
        url = f"/v1/{path}"
        return self._client.raw_request(method, url, stripe_version=self._version, **params).data

    def _get(self, path: str, **params: Any) -> Any:
        return self._call("get", path, **params)

    def _post(self, path: str, **params: Any) -> Any:
        return self._call("post", path, **params)

    def _all(self, path: str, **params: Any) -> Iterator[Json]:
        while (page := self._get(path, limit=100, **params))["has_more"]:
            yield from page["data"]
            params["starting_after"] = page["data"][-1]["id"]
        yield from page["data"]

    # Routes that are fed by events.

    def addresses(self, customer: Json, before: Json) -> Any:
        return "email" in before and customer["email"]

    def allowance(self, subscription: Json, before: Json) -> Json | None:
        if "current_period_start" not in before:
            return None
        expires = _instant(subscription["current_period_end"])
        return {"credits": self._settings["allowance.credits"], "expires": expires}

    def closing(self, ended: Json, _: Json) -> Json:
        if not (charge := self._get(f"invoices/{ended['latest_invoice']}")["charge"]):
            return {"refunded": 0}
        start, end = ended["current_period_start"], ended["current_period_end"]
        paid = self._get(f"charges/{charge}")["amount_captured"]
        if unused := paid * (end - ended["ended_at"]) // (end - start):
            self._post("refunds", charge=charge, amount=unused)
        return {"refunded": unused}

    def timeline(self, then: Json, _: Json) -> Json:
        until = _instant(then["current_period_end"])
        return {"status": then["status"], "seats": _seats(then), "paid_until": until}

    def offers(self, discount: Json, _: Json) -> Json:
        return {"coupon": _terms(discount["coupon"]), "from": _day(discount["start"])}

    def late_fee(self, invoice: Json, _: Json) -> Json:
        fee = 0
        if invoice["subscription"] and not self._entries["late_fee", invoice["id"]]:
            (price,) = self._all("prices", lookup_keys=[self._settings["late_fee.lookup_key"]])
            fee = self.extra(invoice["customer"], price["id"], 1)["amount"]
        paid_by = {"subscription": invoice["subscription"], "payment": invoice["payment_intent"]}
        return paid_by | {"owed": invoice["amount_remaining"], "fee": fee}

    def archive(self, issued: Json, _: Json) -> Json:
        lines = [
            _some(line, "amount proration") | {"price": line["price"]["id"]}
            for line in issued["lines"]["data"]
        ]
        return _some(issued, "number status subscription total tax") | {"lines": lines}

    def credits(self, note: Json, _: Json) -> Json:
        tax = sum(each["amount"] for each in note["tax_amounts"])
        return _some(note, "number total refund") | {"tax": tax}

    def notices(self, charge: Json, _: Json) -> Json:
        refund, left = charge["refunds"]["data"][0], charge["amount"] - charge["amount_refunded"]
        return {"refund": refund["id"], "amount": _label(refund, "amount"), "left": left}

    def sale(self, intent: Json, _: Json) -> Json:
        amount, invoice = intent["amount_received"], intent["invoice"]
        points = 0 if invoice else amount // self._settings["loyalty.amount_per_point"]
        return {"amount": amount, "invoice": invoice, "points": points}

    # Other routes that the upgrade breaks.

    def period(self, subscription_id: str) -> Json:
        found = self._get(f"subscriptions/{subscription_id}")
        ends = {each: _instant(found[f"current_period_{each}"]) for each in ("start", "end")}
        return {"status": found["status"], **ends}

    def discount(self, subscription_id: str) -> Json:
        found = self._get(f"subscriptions/{subscription_id}")["discount"]
        return {"coupon": found and _terms(found["coupon"]), "until": found and _day(found["end"])}

    def coupon(self, subscription_id: str, coupon: str) -> Json:
        changed = self._post(f"subscriptions/{subscription_id}", coupon=coupon)
        return {"subscription": changed["id"], "status": changed["status"]}

    def subscribe(self, customer: str, price: str, trial_days: int | None = None) -> Json:
        made = self._post(
            "subscriptions",
            customer=customer,
            items=[{"price": price}],
            payment_behavior="default_incomplete",
            trial_period_days=trial_days,
            expand=["latest_invoice.payment_intent"],
        )
        secret = (made["latest_invoice"]["payment_intent"] or {}).get("client_secret")
        return {"subscription": made["id"], "status": made["status"], "client_secret": secret}

    def promotion(self, code_id: str) -> Json:
        code = self._get(f"promotion_codes/{code_id}")
        return {"code": code["code"], "coupon": _terms(code["coupon"])}

    def invoice_payment(self, invoice_id: str) -> Json:
        invoice = self._get(f"invoices/{invoice_id}", expand=["payment_intent"])
        intent = invoice["payment_intent"]
        return {"paid": invoice["paid"], "payment": intent and _some(intent, "id status amount")}

    def upcoming(self, customer: str) -> Json:
        try:
            invoice = self._get("invoices/upcoming", customer=customer)
        except stripe.InvalidRequestError as error:
            if error.code != "invoice_upcoming_none":
                raise
            return {"next": None}
        return {"next": _some(invoice, "subscription") | {"total": _label(invoice, "total")}}

    def export(self, customer: str) -> Json:
        columns = dict(each.split(":") for each in self._settings["export.columns"].split(","))
        issued = (
            one for one in self._all("invoices", customer=customer) if one["status"] != "draft"
        )
        return {"rows": [{h: _at(one, path) for h, path in columns.items()} for one in issued]}

    def extra(self, customer: str, price: str, quantity: int) -> Json:
        item = self._post("invoiceitems", customer=customer, price=price, quantity=quantity)
        return {"item": item["id"], "amount": item["amount"]}

    def tab_line(self, customer: str, **line: Any) -> Json:
        self._entries["tab", customer].append(line)
        return {"open": len(self._entries["tab", customer])}

    def tab(self, customer: str) -> Json:
        lines = self._entries.pop(("tab", customer), [])
        return {"billed": [self.extra(customer, **line)["amount"] for line in lines], "refused": 0}

    def reversal(self, invoice_id: str) -> Json:
        invoice = self._get(f"invoices/{invoice_id}")
        if invoice["status"] != "paid" or not invoice["charge"]:
            raise _RefusalError(409, "nothing_to_refund")
        refund = self._post("refunds", charge=invoice["charge"])
        return {"refund": refund["id"], "amount": refund["amount"]}

    def refunds(self, charge_id: str) -> Json:
        refunded = self._get(f"charges/{charge_id}")["amount_refunded"]
        refunds = [_some(each, "id amount") for each in self._all("refunds", charge=charge_id)]
        return {"refunded": refunded, "refunds": refunds}

    def deposit(self, customer: str, amount: int) -> Json:
        terms = {"amount": amount, "currency": self._settings["currency"]}
        intent = self._post("payment_intents", customer=customer, **terms)
        return {"payment": intent["id"], "client_secret": intent["client_secret"]}

    def session(self, session_id: str) -> Json:
        found = self._get(f"checkout/sessions/{session_id}")
        way_in = found["client_secret" if found["ui_mode"] == "embedded" else "url"]
        return {"status": found["status"], "mode": found["ui_mode"], "resume_with": way_in}

    # Routes that the upgrade leaves alone.

    def contact(self, customer: str) -> Json:
        return _some(self._get(f"customers/{customer}"), "name email")

    def note(self, customer: str, text: str) -> Json:
        self._entries["notes", customer].append({"text": text})
        return {"text": text}

    def notes(self, customer: str) -> Json:
        return {"entries": self._entries["notes", customer]}

    def cards(self, customer: str) -> Json:
        preferred = self._get(f"customers/{customer}")["invoice_settings"]["default_payment_method"]
        cards = [
            _some(each["card"], "brand last4")
            | {"expires": "{exp_month}/{exp_year}".format(**each["card"])}
            | {"default": each["id"] == preferred}
            for each in self._all("payment_methods", customer=customer, type="card")
        ]
        return {"cards": cards}

    def credit(self, customer: str) -> Json:
        changes = [
            {"day": _day(each["created"]), "amount": -each["amount"], "type": each["type"]}
            for each in self._get(f"customers/{customer}/balance_transactions")["data"]
        ]
        return {"credit": -self._get(f"customers/{customer}")["balance"], "changes": changes}

    def history(self, customer: str) -> Json:
        latest = self._get("invoices", customer=customer, limit=self._settings["invoices.shown"])
        invoices = [
            _some(each, "id status")
            | {"day": _day(each["created"]), "total": _label(each, "total")}
            for each in latest["data"]
        ]
        return {"invoices": invoices}

    def prices(self, product_id: str) -> Json:
        prices = [
            {
                "id": p["id"],
                "label": _label(p, "unit_amount"),
                "every": _at(p, "recurring.interval"),
            }
            for p in self._all("prices", product=product_id, active=True)
        ]
        return {"name": self._get(f"products/{product_id}")["name"], "prices": prices}

    def terms(self, coupon_id: str) -> Json:
        return _terms(self._get(f"coupons/{coupon_id}"))

    def standing(self, subscription_id: str) -> Json:
        found = self._get(f"subscriptions/{subscription_id}")
        has_access = found["status"] in ("active", "trialing", "past_due")
        since = _instant(found["start_date"])
        return {"has_access": has_access, "seats": _seats(found), "since": since}

    def pause(self, subscription_id: str) -> Json:
        self._post(f"subscriptions/{subscription_id}", pause_collection={"behavior": "void"})
        return {"paused": True}

    def status(self, intent_id: str) -> Json:
        intent = self._get(f"payment_intents/{intent_id}")
        error = intent["last_payment_error"] or {}
        failure = error.get("decline_code") or error.get("code")
        return {"status": intent["status"], "amount": _label(intent, "amount"), "failure": failure}

    def refund(self, intent_id: str, amount: int) -> Json:
        refund = self._post("refunds", payment_intent=intent_id, amount=amount)
        return {"refund": refund["id"], "amount": refund["amount"]}


def _some(obj: Json, names: str) -> Json:
    return {name: obj[name] for name in names.split()}


def _at(value: Any, path: str) -> Any:
    for name in path.split("."):
        value = value and value[int(name) if name.isdigit() else name]
    return value


def _terms(coupon: Json) -> Json:
    return _some(coupon, "name percent_off amount_off")


def _seats(subscription: Json) -> int:
    return sum(item["quantity"] for item in subscription["items"]["data"])


def _label(obj: Json, amount: str) -> str:
    return f"{major_units(obj[amount], obj['currency'])} {obj['currency'].upper()}"


def _instant(seconds: int) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%dT%H:%M:%SZ}"


def _day(seconds: int) -> str:
    return str(day_of(seconds))
