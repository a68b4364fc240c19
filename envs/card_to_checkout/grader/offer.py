"""What a Checkout Session offered and charged, against what the shop's rules come to."""

from collections import Counter

from stripe_gym.envs.card_to_checkout.grader.catalog import Catalog, Json
from stripe_gym.envs.card_to_checkout.grader.customer import option_for
from stripe_gym.envs.card_to_checkout.grader.sheet import differs
from stripe_gym.envs.card_to_checkout.records import Order
from stripe_gym.envs.card_to_checkout.shop import Method, Shop
from stripe_gym.envs.common.sheet import unless


def wrong_items(catalog: Catalog, order: Order, items: list[Json]) -> str:
    names = {price: each.name for each in order.cart for price in catalog.price_ids(each)}
    sold: Counter[str] = Counter()
    for item in items:
        name = names.get(item["price"]["id"], f"{item['description']}, not from the catalog")
        sold[name] += item["quantity"] or 0
    return differs("the sale", dict(sold), {each.name: n for each, n in order.cart.items()})


def wrong_countries(shop: Shop, session: Json) -> str:
    allowed = (session["shipping_address_collection"] or {}).get("allowed_countries", [])
    return differs("the list of countries", sorted(set(allowed)), sorted(shop.countries))


def wrong_shipping(shop: Shop, methods: list[Method], order: Order, session: Json) -> str:
    options = session["shipping_options"]
    for method in methods:
        position = option_for(session, method)
        found = None if position is None else options[position]["shipping_amount"]
        if problem := differs(method.name, found, shop.amounts(order.cart, method).shipping):
            return problem
    return differs("the count of shipping options", len(options), len(methods))


def wrong_charge(shop: Shop, order: Order, session: Json) -> dict[str, str]:
    """By check, for a session that the customer has tried to pay."""
    if session["payment_status"] != "paid":
        return dict.fromkeys(("discount", "tax", "charged"), "the payment did not go through")
    wanted, totals = shop.amounts(order.cart, order.method, order.code), session["total_details"]
    # Stripe rounds the tax of each line.
    is_taxed = abs(totals["amount_tax"] - wanted.tax) <= (len(order.cart) if wanted.tax else 0)
    total = wanted._replace(tax=totals["amount_tax"]).total if is_taxed else wanted.total
    charged = (session["amount_total"], session["currency"])
    return {
        "discount": differs("the discount", totals["amount_discount"], wanted.discount),
        "tax": unless(is_taxed, f"the tax is {totals['amount_tax']}, not {wanted.tax}"),
        "charged": differs("the charge", charged, (total, shop.currency)),
    }
