"""Staff's side of the partners: keys and statements."""

from flask import Blueprint

from boxoffice import audit, auth, clock, codes, db, fields, money
from boxoffice.db import Row
from boxoffice.errors import NotFound
from boxoffice.orders import tickets

routes = Blueprint("partners", __name__, url_prefix="/api/staff/partners")

CURRENT_CONTRACT = "2022"


def get(partner_id: int) -> Row:
    partner = db.one("SELECT * FROM partners WHERE id = ?", partner_id)
    if partner is None:
        raise NotFound("partner")
    return partner


def statement(partner: Row) -> Row:
    sold = db.rows(
        f"""
        SELECT t.price, t.discount FROM partner_bookings k
        JOIN orders o ON o.id = k.order_id
        JOIN tickets t ON t.order_id = o.id
        WHERE k.partner_id = ? AND o.status = 'paid' AND t.status IN {db.among(tickets.SEATED)}
        """,
        partner["id"],
    )
    face = sum(tickets.net_price(ticket) for ticket in sold)
    return {
        "sold": len(sold),
        "face": face,
        "commission": money.bps_of(face, partner["commission_bps"]),
    }


def with_statements() -> list[Row]:
    partners = db.rows("SELECT id, name, commission_bps, contract, active FROM partners")
    return [partner | statement(partner) for partner in partners]


@routes.post("")
def add_partner() -> Row:
    actor = auth.staff_member()
    body = fields.body()
    name = fields.text(body, "name")
    key = codes.token("partner")
    with db.transaction():
        partner_id = db.insert(
            "partners",
            name=name,
            key_hash=codes.digest(key),
            commission_bps=fields.integer(body, "commission_bps", 0, 5_000),
            contract=CURRENT_CONTRACT,
            created_at=clock.now(),
        )
        audit.record(actor, "added", f"partner {partner_id}")
    return {"id": partner_id, "name": name, "key": key}


@routes.delete("/<int:partner_id>")
def remove_partner(partner_id: int) -> Row:
    actor = auth.staff_member()
    with db.transaction():
        db.update("partners", get(partner_id)["id"], active=0)
        audit.record(actor, "removed", f"partner {partner_id}")
    return {}


@routes.get("/<int:partner_id>/statement")
def show_statement(partner_id: int) -> Row:
    auth.staff_member()
    return statement(get(partner_id))
