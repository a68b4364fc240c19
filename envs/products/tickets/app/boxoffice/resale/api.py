from flask import Blueprint, render_template

from boxoffice import auth, fields
from boxoffice.catalogue import events
from boxoffice.db import Row
from boxoffice.orders import store, views
from boxoffice.resale import listings, purchases

routes = Blueprint("resale", __name__, template_folder="templates")

_LOWEST_PRICE = 100


@routes.post("/api/tickets/<int:ticket_id>/listings")
def list_ticket(ticket_id: int) -> Row:
    buyer = auth.buyer()
    price = fields.integer(fields.body(), "price", _LOWEST_PRICE)
    return listings.view(listings.get(listings.create(buyer["id"], ticket_id, price)))


@routes.get("/api/listings")
def own_listings() -> Row:
    return {"data": [listings.view(each) for each in listings.of_seller(auth.buyer()["id"])]}


@routes.delete("/api/listings/<int:listing_id>")
def withdraw(listing_id: int) -> Row:
    listings.withdraw(auth.buyer()["id"], listing_id)
    return listings.view(listings.get(listing_id))


@routes.get("/api/events/<int:event_id>/listings")
def event_listings(event_id: int) -> Row:
    return {"data": [listings.view(each) for each in listings.on_offer(events.get(event_id)["id"])]}


@routes.post("/api/listings/<int:listing_id>/purchase")
def purchase(listing_id: int) -> Row:
    buyer = auth.buyer()
    payment_method = fields.optional_text(fields.body(), "payment_method")
    order_id = purchases.buy(buyer["id"], listing_id, payment_method)
    return views.order_view(store.get(order_id), buyer["id"])


@routes.get("/listings")
def listings_page() -> str:
    own = [
        listings.view(each) | {"proceeds": purchases.proceeds(each["price"])}
        for each in listings.of_seller(auth.buyer()["id"])
    ]
    return render_template("listings.html", listings=own)


@routes.get("/listings/<int:listing_id>")
def purchase_page(listing_id: int) -> str:
    buyer = auth.buyer()
    listing = listings.get(listing_id)
    basket = purchases.priced(listing, buyer["id"])
    return render_template("purchase.html", listing=listings.view(listing), line=basket.lines[0])
