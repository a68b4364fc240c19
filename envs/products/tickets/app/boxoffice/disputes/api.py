from flask import Blueprint

from boxoffice import auth
from boxoffice.db import Row
from boxoffice.disputes import standing

routes = Blueprint("disputes", __name__, url_prefix="/api/staff")


@routes.get("/disputes")
def list_disputes() -> Row:
    auth.staff_member("clerk")
    return {"data": standing.listed()}
