from flask import Blueprint, render_template

from boxoffice import auth, fields
from boxoffice.db import Row
from boxoffice.instalments import endings, plans
from boxoffice.orders import store, views

routes = Blueprint("instalments", __name__, template_folder="templates")


@routes.post("/api/orders/<int:order_id>/payoff")
def pay_off(order_id: int) -> Row:
    buyer = auth.buyer()
    endings.pay_off(buyer["id"], order_id, fields.optional_text(fields.body(), "payment_method"))
    return views.order_view(store.get(order_id), buyer["id"])


@routes.post("/api/orders/<int:order_id>/quit")
def quit_plan(order_id: int) -> Row:
    buyer = auth.buyer()
    endings.quit_plan(buyer["id"], order_id)
    return views.order_view(store.get(order_id), buyer["id"])


@routes.get("/office/plans")
def plans_page() -> str:
    auth.staff_member("clerk")
    return render_template("plans.html", plans=plans.running())
