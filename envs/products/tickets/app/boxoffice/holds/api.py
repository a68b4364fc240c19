from flask import Blueprint

from boxoffice import auth, fields
from boxoffice.db import Row
from boxoffice.holds import holding

routes = Blueprint("holds", __name__, url_prefix="/api/holds")


@routes.post("")
def create_hold() -> Row:
    buyer = auth.buyer()
    hold_id = holding.create(buyer["id"], fields.body())
    return holding.view(holding.owned(buyer["id"], hold_id))


@routes.get("/<int:hold_id>")
def show_hold(hold_id: int) -> Row:
    return holding.view(holding.owned(auth.buyer()["id"], hold_id))


@routes.delete("/<int:hold_id>")
def release_hold(hold_id: int) -> Row:
    buyer = auth.buyer()
    holding.release(buyer["id"], hold_id)
    return holding.view(holding.owned(buyer["id"], hold_id))
