"""What we write to buyers about events, orders and refunds."""

from boxoffice import clock, money, settings
from boxoffice.accounts import buyers
from boxoffice.catalogue import events
from boxoffice.db import Row
from boxoffice.mail import outbox
from boxoffice.settings import business


def about_order(order: Row, kind: str, subject: str, text: str, amount: int | None = None) -> None:
    event = events.get(order["event_id"])
    link = settings.app_url(f"/orders/{order['id']}")
    outbox.send(
        buyers.get(order["buyer_id"]),
        kind,
        f"{subject}: {event['title']}",
        f"{text}\n\nOrder {order['id']}: {link}",
        order_id=order["id"],
        amount=amount,
    )


def _on_its_way(amount: int) -> str:
    if not amount:
        return "There is nothing to refund."
    return f"{money.spoken(amount)} is on its way back to you, the way that you paid."


def order_confirmed(order: Row) -> None:
    event = events.get(order["event_id"])
    text = (
        f"Thank you. Your order of {money.spoken(order['total'])} is paid, and your tickets are "
        f"ready.\n\n{event['venue']}, {clock.spoken(event['starts_at'])}"
    )
    about_order(order, "order_confirmed", "Your tickets", text, order["total"])


def tickets_returned(order: Row, count: int, amount: int) -> None:
    what = "your ticket" if count == 1 else f"{count} tickets"
    text = f"We have taken back {what}. {_on_its_way(amount)}"
    about_order(order, "tickets_returned", "Tickets returned", text, amount)


def goodwill(order: Row, amount: int) -> None:
    text = f"We are sorry for the trouble. {_on_its_way(amount)} Your tickets stay as they are."
    about_order(order, "goodwill", "A refund", text, amount)


def order_cancelled(order: Row, amount: int) -> None:
    text = f"Your order is cancelled, and its tickets are void. {_on_its_way(amount)}"
    about_order(order, "order_cancelled", "Order cancelled", text, amount)


def dispute_opened(order: Row, amount: int) -> None:
    text = (
        f"Your bank tells us that you dispute {money.spoken(amount)} of this order. Its tickets "
        "cannot be used until the bank has decided. If this is a mistake, please tell your bank."
    )
    about_order(order, "dispute_opened", "Payment disputed", text, amount)


def payment_returned(payment: Row, amount: int) -> None:
    outbox.send(
        buyers.get(payment["buyer_id"]),
        "payment_returned",
        "We are returning your payment",
        "By the time that your payment reached us, we could no longer give you what it was for. "
        f"{_on_its_way(amount)}",
        order_id=payment["order_id"],
        amount=amount,
    )


def refund_failed(payment: Row, amount: int) -> None:
    outbox.send(
        buyers.get(payment["buyer_id"]),
        "refund_failed",
        "Your refund did not arrive",
        f"We could not get our refund of {money.spoken(amount)} to you. We still owe it. Please "
        "check with your bank that the account is open, and let us know.",
        order_id=payment["order_id"],
        amount=amount,
    )


def event_cancelled(holder: Row, event: Row) -> None:
    outbox.send(
        holder,
        "event_cancelled",
        f"Cancelled: {event['title']}",
        f"We are sorry: {event['title']} on {clock.spoken(event['starts_at'])} will not take "
        "place. Whoever paid for the tickets is refunded without having to ask.",
    )


def event_moved(holder: Row, event: Row, was: int) -> None:
    outbox.send(
        holder,
        "event_moved",
        f"New date: {event['title']}",
        f"{event['title']} has moved from {clock.spoken(was)} to "
        f"{clock.spoken(event['starts_at'])}. Your tickets hold for the new time. If it does not "
        f"suit you, look at your order within {business.reschedule_days} days.",
    )


def reminder(holder: Row, event: Row) -> None:
    outbox.send(
        holder,
        "reminder",
        f"Coming up: {event['title']}",
        f"{event['title']} starts on {clock.spoken(event['starts_at'])} at {event['venue']}. The "
        f"doors open {business.doors_minutes} minutes earlier.\n\n"
        f"Your tickets: {settings.app_url('/tickets')}",
    )


def ticket_reissued(holder: Row, event: Row) -> None:
    outbox.send(
        holder,
        "ticket_reissued",
        f"A new ticket: {event['title']}",
        "One of your tickets has a new code, and the old one will not get anyone in.\n\n"
        f"Your tickets: {settings.app_url('/tickets')}",
    )
