"""A buyer's own list of what they have paid us."""

from flask import Blueprint

from boxoffice import auth, db
from boxoffice.db import Row
from boxoffice.refunds import grants

routes = Blueprint("payments", __name__, url_prefix="/api")

_METHODS = (
    "card",
    "cash",
    "bank",  # <feature bank_debits/>
)


def of_buyer(buyer_id: int) -> list[Row]:
    payments = db.rows(
        f"""
        SELECT * FROM payments
        WHERE buyer_id = ? AND status = 'succeeded' AND method IN {db.among(_METHODS)}
        ORDER BY id
        """,
        buyer_id,
    )
    return [
        {
            "id": payment["id"],
            "purpose": payment["purpose"],
            "amount": payment["amount"],
            "method": payment["method"],
            "refunded": grants.granted_on_payment(payment["id"]),
            "order": payment["order_id"],
            "paid_at": payment["paid_at"],
        }
        for payment in payments
    ]


@routes.get("/payments")
def list_payments() -> Row:
    return {"data": of_buyer(auth.buyer()["id"])}
