from flask import Blueprint

from boxoffice import auth, fields
from boxoffice.db import Row
from boxoffice.errors import Invalid
from boxoffice.imports import loading

routes = Blueprint("imports", __name__, url_prefix="/api/staff")


@routes.post("/events/<int:event_id>/imports")
def import_sales(event_id: int) -> Row:
    actor = auth.staff_member()
    text = fields.body().get("csv")
    if not isinstance(text, str):
        raise Invalid("csv must be the text of the file.")
    return loading.load(actor, event_id, text)
