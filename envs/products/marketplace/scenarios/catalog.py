"""Listings, stock, imports and recalls."""

from functools import partial

from stripe_gym.envs.products.marketplace.scenarios.api import ANYONE
from stripe_gym.envs.products.marketplace.scenarios.grader import MarketGrader
from stripe_gym.grading import Scenarios

SCENARIOS = Scenarios[MarketGrader]()

_IMPORT = "POST /api/seller/listings/import"
_HEADER = "sku,title,category,price,shipping,stock"


@SCENARIOS.add("an import reads a spreadsheet's file, to the cent")
def import_reads_amounts(g: MarketGrader) -> None:
    seller, whole = g.applicant(), g.rng.randint(10, 60)
    lines = (
        '\ufeff"price",sku,title,category,shipping,stock',
        '19.99,A1,"Mug, ""large""",home,4.35,3',
        "",
        f" {whole}.9 , B2 ,Print,art,{whole},0",
    )
    g.has("the import", g.do(seller, _IMPORT, "\r\n".join(lines)), created=2, updated=0)
    g.match(
        "the seller's listings",
        sorted(g.rows(seller, "/api/seller/listings"), key=lambda each: str(each["sku"])),
        {"sku": "A1", "title": 'Mug, "large"', "price": 1999, "shipping": 435},
        {"sku": "B2", "price": whole * 100 + 90, "shipping": whole * 100, "stock": 0},
    )


@SCENARIOS.add("an import updates the seller's own listing, and leaves its status")
def import_updates(g: MarketGrader) -> None:
    others = g.listing(g.applicant())
    own = g.listing(g.applicant(), sku=others.sku)
    g.do(own.seller, f"PATCH /api/seller/listings/{own.id}", {"status": "paused"})
    done = g.do(own.seller, _IMPORT, f"{_HEADER}\n{own.sku},Jug,home,21,3,40\n")
    g.has("the import", done, created=0, updated=1)
    g.shows(ANYONE, f"/api/listings/{own.id}", price=2100, stock=40, status="paused")
    g.shows(ANYONE, f"/api/listings/{others.id}", price=others.price)


@SCENARIOS.add("the last unit is sold once")
def last_unit(g: MarketGrader) -> None:
    first = g.draft(g.listing(stock=1))
    second = g.draft(first.parcel.listing)
    bodies = g.checkout(first), g.basket(second, payment_method=g.new_card())
    act = partial(g.ask, first.buyer, "POST /api/orders", bodies[0])
    rival = partial(g.ask, second.buyer, "POST /api/orders", bodies[1])
    replies = g.network.overlap(act, rival=rival)
    g.same("the answers to two orders", [each.status for each in replies], [200, 409])
    g.settled()
    g.stock(first.parcel.listing, 1)


@SCENARIOS.add("entries for one listing are added up before the limits apply")
def entries_add_up(g: MarketGrader) -> None:
    most, buyer = g.settings["max_quantity"], g.buyer()
    few = g.listing(stock=3)
    many = g.listing(few.seller, stock=most * 3)
    for code, listing, quantity in (("out_of_stock", few, 2), ("invalid", many, most - 1)):
        items = [{"listing": listing.id, "quantity": quantity}] * 2
        g.refuses(code, buyer, "POST /api/quotes", {"items": items})
    g.place(g.draft((few, 2), buyer=buyer), items=[{"listing": few.id, "quantity": 1}] * 2)
    g.stock(few, 2)


@SCENARIOS.add("only a cancellation and a changed mind put sold units back in stock")
def restocking(g: MarketGrader) -> None:
    parcel = g.delivered((g.listing(), 3))
    g.cancel(g.sold((parcel.listing, 2), buyer=parcel.buyer))
    g.stock(parcel.listing, 3)
    g.send_back(parcel, 1)
    g.stock(parcel.listing, 3)
    g.send_back(parcel, 1, reason="changed_mind")
    g.stock(parcel.listing, 2)


@SCENARIOS.add("a recall cancels unshipped parcels whole, and refunds the units of all others")
def recall_refunds(g: MarketGrader) -> None:
    bad, buyer = g.listing(), g.buyer()
    good = g.listing(bad.seller, shipping=0)
    waiting, shipped = g.sold(good, bad, buyer=buyer), g.ship(g.sold(good, bad, buyer=buyer))
    delivered = g.delivered(bad, buyer=buyer)
    g.due_cancellation(waiting)
    g.due_units(shipped, 0, 1)
    g.due_units(delivered, 1)
    g.recall(bad)
    g.settled()
    g.balance(bad.seller, debt=0)


@SCENARIOS.add("a recall refunds each unit once, and withdraws the returns that wait")
def recall_after_returns(g: MarketGrader) -> None:
    parcel = g.delivered((g.listing(), 3))
    g.send_back(parcel, 1, reason="changed_mind")
    g.ask_return(parcel, 1)
    g.due_units(parcel, 2)
    for _ in range(2):
        g.recall(parcel.listing)
    g.settled()
    g.lists(parcel.buyer, "/api/returns", {"status": "withdrawn"}, {"status": "approved"})


@SCENARIOS.add("a recalled listing cannot be changed, by any route")
def recall_is_for_good(g: MarketGrader) -> None:
    g.recall(listing := g.listing(g.applicant()))
    seller = listing.seller
    g.refuses(
        "wrong_state", seller, f"PATCH /api/seller/listings/{listing.id}", {"status": "active"}
    )
    g.refuses("wrong_state", seller, f"POST /v1/items/{listing.sku}", {"qty": 99})
    g.ask(seller, _IMPORT, f"{_HEADER}\n{listing.sku},Jug,home,21,3,40\n")
    g.shows(ANYONE, f"/api/listings/{listing.id}", status="recalled", stock=listing.stock)
