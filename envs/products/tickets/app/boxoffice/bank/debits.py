"""Paying for an order by SEPA or ACH debit."""

import logging

from flask import request

from boxoffice import clock, db, fields, money
from boxoffice.db import Row
from boxoffice.errors import Invalid, Refused
from boxoffice.fields import Body
from boxoffice.holds import holding
from boxoffice.mail import letters
from boxoffice.orders import lifecycle, store
from boxoffice.payments import records
from boxoffice.pricing.basket import Basket
from boxoffice.settings import business

log = logging.getLogger(__name__)

_TYPES = {"eur": "sepa_debit", "usd": "us_bank_account"}


def barred_until(buyer_id: int) -> int:
    last = db.value(
        """
        SELECT max(d.bounced_at) FROM debits d JOIN payments p ON p.id = d.payment_id
        WHERE p.buyer_id = ?
        """,
        buyer_id,
    )
    return 0 if last is None else last + business.bank_ban_days * clock.DAY


def choose(basket: Basket, data: Body) -> None:
    if (
        not fields.given(data, "method")
        or fields.choice(data, "method", ("card", "bank")) == "card"
    ):
        return
    # <feature instalments>
    if fields.given(data, "instalments"):
        raise Invalid("Instalments are paid by card.")
    # </feature>
    if basket.event["starts_at"] < clock.now() + business.bank_lead_days * clock.DAY:
        raise Refused("bank_too_late", "The event is too soon for a bank debit to clear.")
    if clock.now() < barred_until(basket.buyer["id"]):
        raise Refused("bank_not_allowed", "Your last debit failed. Please pay by card.")
    basket.by_bank = True
    basket.order_fee = 0


def check_amount(basket: Basket, amount: int) -> None:
    if basket.by_bank and amount > business.bank_maximum:
        most = money.spoken(business.bank_maximum)
        raise Refused("bank_too_large", f"A bank debit can be at most {most}.")


def start(order_id: int, basket: Basket, amount: int, payment_method: str | None) -> None:
    if payment_method is None:
        raise Invalid("payment_method is required for a bank debit.")
    payment_id = records.start(
        basket.buyer["id"],
        "order",
        amount,
        payment_method,
        order_id=order_id,
        event_id=basket.event["id"],
    )
    db.update("payments", payment_id, method="bank")
    db.insert(
        "debits",
        payment_id=payment_id,
        ip_address=request.remote_addr or "127.0.0.1",
        user_agent=request.user_agent.string[:300] or "unknown",
    )


def intent_params(payment: Row) -> Row:
    online = db.one("SELECT ip_address, user_agent FROM debits WHERE payment_id = ?", payment["id"])
    return {
        "allowed_payment_method_types": [_TYPES[business.currency]],
        "mandate_data": {"customer_acceptance": {"type": "online", "online": online}},
    }


def processing(payment: Row) -> None:
    if payment["method"] != "bank" or payment["status"] != "pending":
        return
    db.update("payments", payment["id"], status="processing")
    db.run("UPDATE debits SET started_at = ? WHERE payment_id = ?", clock.now(), payment["id"])
    order = store.get(payment["order_id"])
    if order["status"] != "pending":
        return
    db.update("orders", order["id"], status="processing")
    text = (
        f"We are debiting {money.spoken(payment['amount'])} from your bank account. That takes a "
        "few days. Your seats are kept meanwhile, and the tickets follow when it has cleared."
    )
    letters.about_order(order, "debit_started", "Debit started", text, payment["amount"])
    log.info("order %s is waiting for its debit", order["id"])


def bounced(order: Row, payment: Row) -> None:
    holding.take_back(order["id"], "released")
    lifecycle.fail(order["id"])
    db.run("UPDATE debits SET bounced_at = ? WHERE payment_id = ?", clock.now(), payment["id"])
    text = (
        f"Your bank did not pay the debit of {money.spoken(payment['amount'])}, so your seats are "
        "back on sale. You are welcome to order again by card."
    )
    letters.about_order(order, "debit_failed", "Debit failed", text, payment["amount"])
    log.warning("order %s: the debit failed with %s", order["id"], payment["failure"])


def on_their_way() -> list[Row]:
    return db.rows(
        """
        SELECT p.order_id AS "order", lower(b.email) AS email, p.amount, d.started_at
        FROM debits d
        JOIN payments p ON p.id = d.payment_id
        JOIN buyers b ON b.id = p.buyer_id
        WHERE p.status = 'processing' ORDER BY p.id
        """
    )
