from flask import Blueprint

from boxoffice import audit, auth, db, fields
from boxoffice.accounts import buyers, cards, sessions, staff
from boxoffice.db import Row

routes = Blueprint("accounts", __name__, url_prefix="/api")


@routes.post("/buyers")
def sign_up() -> Row:
    body = fields.body()
    email, name = fields.email(body), fields.text(body, "name")
    with db.transaction():
        buyer = buyers.sign_up(email, name)
        token = sessions.start(buyer["id"])
    return buyers.view(buyer) | {"token": token}


@routes.post("/sign-in")
def ask_for_link() -> Row:
    sessions.send_link(fields.email(fields.body()))
    return {}


@routes.post("/sessions")
def create_session() -> Row:
    buyer, token = sessions.redeem(fields.text(fields.body(), "code"))
    return buyers.view(buyer) | {"token": token}


@routes.get("/me")
def me() -> Row:
    return buyers.view(auth.buyer())


@routes.put("/me/card")
def save_card() -> Row:
    buyer = auth.buyer()
    cards.save(buyer["id"], fields.text(fields.body(), "payment_method"))
    return buyers.view(buyers.get(buyer["id"]))


@routes.delete("/me/card")
def remove_card() -> Row:
    buyer = auth.buyer()
    cards.remove(buyer["id"])
    return buyers.view(buyers.get(buyer["id"]))


@routes.get("/staff/buyers")
def find_buyer() -> Row:
    auth.staff_member("clerk")
    buyer = buyers.by_email(fields.query_email("email") or "")
    return {"data": [buyers.view(buyer)] if buyer else []}


@routes.post("/staff/buyers/<int:buyer_id>/block")
def block_buyer(buyer_id: int) -> Row:
    actor = auth.staff_member()
    with db.transaction():
        buyers.block(buyers.get(buyer_id)["id"], "by staff")
        audit.record(actor, "blocked", f"buyer {buyer_id}")
    return buyers.view(buyers.get(buyer_id))


@routes.post("/staff/buyers/<int:buyer_id>/unblock")
def unblock_buyer(buyer_id: int) -> Row:
    actor = auth.staff_member()
    with db.transaction():
        buyers.unblock(buyers.get(buyer_id)["id"])
        audit.record(actor, "unblocked", f"buyer {buyer_id}")
    return buyers.view(buyers.get(buyer_id))


@routes.post("/staff/users")
def add_staff() -> Row:
    actor = auth.staff_member()
    body = fields.body()
    return staff.add(actor, fields.text(body, "name"), fields.choice(body, "role", staff.ROLES))


@routes.delete("/staff/users/<int:staff_id>")
def remove_staff(staff_id: int) -> Row:
    staff.remove(auth.staff_member(), staff_id)
    return {}
