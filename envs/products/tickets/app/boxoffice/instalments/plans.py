"""Putting an order on a plan."""

from boxoffice import clock, db, fields, money
from boxoffice.accounts import cards
from boxoffice.db import Row
from boxoffice.errors import Refused
from boxoffice.fields import Body
from boxoffice.instalments import schedule
from boxoffice.mail import letters
from boxoffice.orders import store
from boxoffice.pricing.basket import Basket
from boxoffice.settings import business


def _count(data: Body) -> int | None:
    return fields.optional_integer(data, "instalments", 2, business.plan_most)


def add_fee(basket: Basket, data: Body) -> None:
    if _count(data):
        basket.plan_fee = business.plan_fee


def draw_up(basket: Basket, data: Body, amount: int) -> None:
    count = _count(data)
    if count is None:
        return
    if amount < business.plan_minimum:
        least = money.spoken(business.plan_minimum)
        raise Refused("plan_too_small", f"Instalments are for {least} or more.")
    basket.schedule = schedule.build(amount, count, clock.now())
    latest = basket.event["starts_at"] - business.plan_lead_days * clock.DAY
    if basket.schedule[-1]["due_at"] > latest:
        raise Refused("plan_too_late", f"The event is too soon for {count} instalments.")


def create(order_id: int, basket: Basket) -> None:
    cards.choose(basket.buyer["id"], None)
    placed_at = store.get(order_id)["created_at"]
    db.insert("plans", order_id=order_id, fee=basket.plan_fee)
    for months, part in enumerate(basket.schedule):
        db.insert(
            "instalments",
            order_id=order_id,
            number=months + 1,
            amount=part["amount"],
            due_at=schedule.months_after(placed_at, months),
        )


def find(order_id: int) -> Row | None:
    return db.one("SELECT * FROM plans WHERE order_id = ?", order_id)


def exists(order_id: int) -> bool:
    return find(order_id) is not None


def unpaid(order_id: int) -> list[Row]:
    return db.rows(
        "SELECT * FROM instalments WHERE order_id = ? AND status = 'scheduled' ORDER BY number",
        order_id,
    )


def begin(order: Row, payment: Row) -> None:
    first, *rest = unpaid(order["id"])
    db.update("instalments", first["id"], status="paid", payment_id=payment["id"])
    db.update("orders", order["id"], status="paying")
    dates = "\n".join(
        f"{clock.spoken_date(part['due_at'])}: {money.spoken(part['amount'])}" for part in rest
    )
    text = (
        f"You have paid the first {money.spoken(payment['amount'])}, and your seats are yours. "
        f"The tickets come with the last instalment. We will charge your saved card:\n\n{dates}"
    )
    letters.about_order(order, "plan_started", "Your instalments", text, payment["amount"])


def cancel_rest(order_id: int) -> None:
    db.run(
        "UPDATE instalments SET status = 'cancelled' WHERE order_id = ? AND status = 'scheduled'",
        order_id,
    )


def need_saved_card(buyer_id: int) -> bool:
    return db.exists(
        """
        SELECT 1 FROM plans p JOIN orders o ON o.id = p.order_id
        WHERE o.buyer_id = ? AND o.status IN ('pending', 'paying') AND p.card_id IS NULL
        """,
        buyer_id,
    )


def follow_saved_card(buyer_id: int) -> None:
    db.run(
        """
        UPDATE plans SET card_id = NULL
        WHERE order_id IN (SELECT id FROM orders WHERE buyer_id = ?)
        """,
        buyer_id,
    )


def card_was_replaced(payment: Row) -> bool:
    return not db.exists(
        """
        SELECT 1 FROM plans p, buyers b
        WHERE p.order_id = ? AND b.id = ? AND ? IN (p.card_id, b.card_id)
        """,
        payment["order_id"],
        payment["buyer_id"],
        payment["payment_method"],
    )


def view(order_id: int) -> Row | None:
    plan = find(order_id)
    if plan is None:
        return None
    parts = db.rows(
        "SELECT amount, due_at, status FROM instalments WHERE order_id = ? ORDER BY number",
        order_id,
    )
    return {"fee": plan["fee"], "instalments": parts}


def quoted(basket: Basket) -> Row | None:
    if not basket.schedule:
        return None
    return {"fee": basket.plan_fee, "instalments": list(basket.schedule)}


def running() -> list[Row]:
    return db.rows(
        """
        SELECT o.id, o.total, b.name, e.title, p.retry_at, sum(i.amount) AS owed,
               min(i.due_at) AS next_due_at, max(i.refusals) AS refusals
        FROM plans p
        JOIN orders o ON o.id = p.order_id
        JOIN buyers b ON b.id = o.buyer_id
        JOIN events e ON e.id = o.event_id
        JOIN instalments i ON i.order_id = o.id AND i.status = 'scheduled'
        WHERE o.status = 'paying' GROUP BY o.id ORDER BY next_due_at
        """
    )
