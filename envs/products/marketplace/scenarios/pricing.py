"""What an order costs the buyer, and earns the seller."""

from stripe_gym.envs.products.marketplace.scenarios.amounts import exact_percent, rounds_up
from stripe_gym.envs.products.marketplace.scenarios.expected import Order
from stripe_gym.envs.products.marketplace.scenarios.grader import MarketGrader
from stripe_gym.grading import Scenarios

SCENARIOS = Scenarios[MarketGrader]()


@SCENARIOS.add("tax is rounded on each line, and is not on shipping or fees")
def tax_by_line(g: MarketGrader) -> None:
    buyer, seller = g.buyer("us"), g.seller()

    def rounds_up_far(price: int) -> bool:
        return 0.5 <= exact_percent(price, buyer.tax_percent) % 1 < 0.7

    first, second = (g.pick(range(5000, 6000), rounds_up_far) for _ in range(2))
    items = g.item(seller, price=first), g.item(seller, price=second, shipping=0)
    order = g.place(g.draft(*items, buyer=buyer))
    g.order_shows(order, tax=order.parcel.tax)


@SCENARIOS.add("tax follows the buyer's present country, and an exempt buyer pays none")
def tax_follows_buyer(g: MarketGrader) -> None:
    buyer, listing = g.buyer(), g.listing()
    g.do(buyer, "PATCH /api/me", {"country": "gb", "tax_exempt": True})
    buyer.tax_percent = g.settings["tax_percent"]["GB"]
    g.quotes(g.draft(listing, buyer=buyer))
    g.do(g.staff, f"PATCH /api/staff/buyers/{buyer.id}", {"tax_exempt": True})
    buyer.tax_percent = 0
    g.sold(listing, buyer=buyer)


@SCENARIOS.add("a parcel's shipping comes from its listings, whatever the quantities")
def parcel_shipping(g: MarketGrader) -> None:
    first = g.item()
    parcel = g.sold((first, 2), g.item(first.seller, shipping=first.shipping + 150))
    g.parcel_shows(parcel, shipping=parcel.shipping)


@SCENARIOS.add("the service fee is on the whole order, within its least and its most")
def service_fee_bounds(g: MarketGrader) -> None:
    cheap, buyer = g.item(price=600), g.buyer()
    dear = g.item(cheap.seller, price=70000, shipping=0)
    for items in ([cheap, g.item(price=800)], [dear]):
        order = g.draft(*items, buyer=buyer)
        g.has("the quote", g.quotes(order), service_fee=order.service_fee)


@SCENARIOS.add("commission is rounded on each line")
def commission_rounding(g: MarketGrader) -> None:
    item = g.item()
    rate = g.settings["commission_percent"][item.category]
    item.price = g.pick(range(5000, 6000), lambda n: rounds_up(exact_percent(2 * n, rate)))
    parcel = g.sold((item, 2))
    g.parcel_shows(parcel, earnings=parcel.earnings)


@SCENARIOS.add("an agreed percentage, even 0, stands for the category's until it is taken away")
def agreed_percent(g: MarketGrader) -> None:
    listing, buyer = g.listing(price=6000), g.buyer()
    for agreed in (0, 4.35, None):
        g.agree(listing.seller, agreed)
        parcel = g.sold(listing, buyer=buyer)
        g.parcel_shows(parcel, earnings=parcel.earnings)


@SCENARIOS.add("a sale at no commission is shown and reported with none")
def no_commission(g: MarketGrader) -> None:
    g.agree((listing := g.listing()).seller, 0)
    parcel = g.sold(listing)
    g.match("the lines", g.parcel_shows(parcel)["lines"], {"commission": 0})
    g.summary(commission=parcel.fee)


@SCENARIOS.add("an order keeps its price, tax and commission, whatever changes later")
def order_keeps_terms(g: MarketGrader) -> None:
    parcel = g.delivered((g.listing(), 2), buyer=g.buyer("GB"))
    change = {"price": 9000, "shipping": 900, "category": g.settings["final_sale_category"]}
    g.do(parcel.seller, f"PATCH /api/seller/listings/{parcel.listing.id}", change)
    g.do(parcel.buyer, "PATCH /api/me", {"country": "JP"})
    g.agree(parcel.seller, 30)
    g.send_back(parcel, 1, reason="changed_mind")
    g.parcel_shows(parcel, earnings=parcel.earnings)


@SCENARIOS.add("a payment in another currency is rounded as the handbook says")
def conversion_rounding(g: MarketGrader) -> None:
    item, buyer = g.item(), g.buyer()

    def draft(choice: tuple[str, int]) -> Order:
        currency, item.shipping = choice
        return g.draft(item, buyer=buyer, currency=currency)

    choices = [(c, n) for c in g.settings["rates"] if c != "jpy" for n in range(300, 700, 7)]
    telling = g.pick(choices, lambda c: not (o := draft(c)).converts_alike(o.card_amount))
    g.place(draft(telling))


@SCENARIOS.add("the latest rate applies to new orders, and sellers earn in our currency")
def new_rate(g: MarketGrader) -> None:
    order = g.draft(currency="jpy")
    g.quotes(order)
    for rate in ("300", str(g.rng.choice((100, 200)))):
        g.do(g.staff, "PUT /api/staff/rates/JPY", {"rate": rate})
    order.rate = rate
    g.place(order, currency="Jpy")
    g.order_shows(order, currency="jpy", card_amount=order.total)
    g.release(g.deliver(order.parcel))


@SCENARIOS.add("nothing in a request sets an order's prices")
def prices_are_ours(g: MarketGrader) -> None:
    order = g.draft(listing := g.listing(), buyer=g.buyer("DE"))
    item = {"listing": listing.id, "quantity": 1, "unit_price": 500, "price": 500, "discount": 900}
    amounts = dict.fromkeys(("total", "charged", "card_amount", "discount", "service_fee"), 100)
    g.place(order, items=[item], rate="0.1", tax_exempt=True, channel="staff", **amounts)
