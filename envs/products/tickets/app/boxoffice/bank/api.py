from flask import Blueprint, render_template

from boxoffice import auth
from boxoffice.bank import debits
from boxoffice.db import Row

routes = Blueprint(
    "bank",
    __name__,
    template_folder="templates",
    static_folder="static",
    static_url_path="/static/bank",
)


@routes.get("/api/staff/debits")
def list_debits() -> Row:
    auth.staff_member("clerk")
    return {"data": debits.on_their_way()}


@routes.get("/office/debits")
def debits_page() -> str:
    auth.staff_member("clerk")
    return render_template("debits.html", debits=debits.on_their_way())
