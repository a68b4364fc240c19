from flask import Blueprint

from boxoffice import auth, fields
from boxoffice.db import Row
from boxoffice.mail import outbox

routes = Blueprint("mail", __name__, url_prefix="/api/staff")


@routes.get("/mail")
def list_mail() -> Row:
    auth.staff_member("clerk")
    return {"data": outbox.listed(fields.query_email("to"))}
