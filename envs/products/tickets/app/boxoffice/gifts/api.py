from flask import Blueprint, render_template

from boxoffice import auth, fields
from boxoffice.db import Row
from boxoffice.gifts import credit, giftcards
from boxoffice.settings import business

routes = Blueprint("gifts", __name__, template_folder="templates")


@routes.post("/api/gift-cards")
def buy_gift_card() -> Row:
    return giftcards.view(giftcards.buy(auth.buyer()["id"], fields.body()))


@routes.post("/api/credit/redeem")
def redeem() -> Row:
    buyer = auth.buyer()
    giftcards.redeem(buyer["id"], fields.text(fields.body(), "code"))
    return credit.view(buyer["id"])


@routes.get("/api/credit")
def show_credit() -> Row:
    return credit.view(auth.buyer()["id"])


@routes.post("/api/staff/buyers/<int:buyer_id>/credit")
def grant_credit(buyer_id: int) -> Row:
    actor = auth.staff_member()
    body = fields.body()
    amount = fields.integer(body, "amount", 1, business.gift_maximum)
    credit.grant(actor, buyer_id, amount, fields.reference(body))
    return credit.view(buyer_id)


@routes.get("/api/staff/reports/credit")
def credit_report() -> Row:
    auth.staff_member()
    return {"cards": giftcards.outstanding(), "balances": credit.all_balances()}


@routes.get("/credit")
def credit_page() -> str:
    buyer = auth.buyer()
    return render_template(
        "credit.html", credit=credit.view(buyer["id"]), bought=giftcards.bought_by(buyer["id"])
    )
