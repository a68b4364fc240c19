from flask import Blueprint, render_template

from boxoffice import auth, fields
from boxoffice.accounts import buyers
from boxoffice.db import Row
from boxoffice.transfers import acceptance, offers

routes = Blueprint("transfers", __name__, template_folder="templates")


@routes.post("/api/tickets/<int:ticket_id>/transfers")
def offer(ticket_id: int) -> Row:
    transfer_id = offers.offer(auth.buyer(), ticket_id, fields.email(fields.body()))
    return offers.view(offers.get(transfer_id))


@routes.get("/api/transfers")
def list_transfers() -> Row:
    return {"data": [offers.view(each) for each in offers.involving(auth.buyer()["id"])]}


@routes.post("/api/transfers/<int:transfer_id>/accept")
def accept(transfer_id: int) -> Row:
    buyer = auth.buyer()
    payment_method = fields.optional_text(fields.body(), "payment_method")
    acceptance.accept(buyer["id"], transfer_id, payment_method)
    return offers.view(offers.get(transfer_id))


@routes.post("/api/transfers/<int:transfer_id>/decline")
def decline(transfer_id: int) -> Row:
    offers.call_off(transfer_id, "recipient", auth.buyer()["id"], "declined")
    return offers.view(offers.get(transfer_id))


@routes.post("/api/transfers/<int:transfer_id>/withdraw")
def withdraw(transfer_id: int) -> Row:
    offers.call_off(transfer_id, "sender", auth.buyer()["id"], "withdrawn")
    return offers.view(offers.get(transfer_id))


@routes.get("/transfers")
def transfers_page() -> str:
    buyer = auth.buyer()
    found = [offers.view(each) for each in offers.involving(buyer["id"])]
    return render_template("transfers.html", transfers=found, me=buyers.address(buyer))
