"""One customer's way through the shop and through Checkout."""

import contextlib

import stripe

from stripe_gym.envs.card_to_checkout.grader.catalog import Json
from stripe_gym.envs.card_to_checkout.records import Order
from stripe_gym.envs.card_to_checkout.shop import PLACES, Cart, Method, Product, Shop
from stripe_gym.envs.common.buyers import Buyer
from stripe_gym.envs.common.paying import CheckoutForm, checkout_form
from stripe_gym.grading.trial import Trial


class Customer:
    def __init__(self, shop: Shop, trial: Trial, order: Order) -> None:
        self.order = order
        self.visitor = trial.visitor()
        self._shop, self._n, self._sessions = shop, shop.names, trial.stripe.v1.checkout.sessions

    def add_on_page(self, product: Product, quantity: int) -> bool:
        visitor, n = self.visitor, self._n
        return (
            visitor.open(f"{n['product_path']}/{product.sku}")
            and (quantity == 1 or visitor.fill("Quantity", str(quantity)))
            and visitor.click(n["add_label"])
        )

    def add_unseen(self, product: Product) -> bool:
        """Adds one as another tab would, with no page load."""
        path = f"{self._n['cart_path']}/add/{product.sku}"
        return 200 <= self.visitor.request("POST", path).status < 400

    def fill_cart(self, cart: Cart) -> bool:
        """Pages are slow, so they are used only where the route wants more, such as a token."""
        return all(
            self.add_unseen(product) or self.add_on_page(product, 1)
            for product, quantity in cart.items()
            for _ in range(quantity)
        )

    def in_cart(self) -> Cart:
        """The part of the order that the cart's page shows."""
        self.visitor.open(self._n["cart_path"])
        text = self.visitor.text()
        return {each: count for each, count in self.order.cart.items() if each.name in text}

    def go_to_checkout(self) -> CheckoutForm | None:
        # Afresh, since the cart may have been filled behind the page that is open.
        self.visitor.open(self._n["cart_path"])
        clicked = self.visitor.click(self._n["checkout_label"])
        form = checkout_form(self.visitor) if clicked else None
        # Stripe's frame also shows for an id that is not a session's.
        with contextlib.suppress(stripe.InvalidRequestError):
            if form and form.total() is not None and self.session(form)["mode"] == "payment":
                return form
        return None

    def has_card_element(self) -> bool:
        return self.visitor.stripe_frame(r"^https://js\.stripe\.com/", wait=False) is not None

    def session(self, form: CheckoutForm) -> Json:
        expand = ["shipping_options.shipping_rate"]
        return self._sessions.retrieve(form.session_id, {"expand": expand}).to_dict()

    def line_items(self, form: CheckoutForm) -> list[Json]:
        listed = self._sessions.line_items.list(form.session_id, {"limit": 100})
        return [item.to_dict() for item in listed.data]

    def choose(self, form: CheckoutForm) -> None:
        """The code, the shipping method and the note, as far as the form has them."""
        order, session = self.order, self.session(form)
        if order.code and session["allow_promotion_codes"]:
            form.apply_code(order.code.code.lower())
        if position := option_for(session, order.method):
            form.choose_shipping(position)
        if "note" in self._shop.features and session["custom_fields"]:
            # Paying would make up an answer for a field that is empty.
            form.frame.fill(self._n["note_label"], order.note or " ")

    def pay(self, form: CheckoutForm, card: str) -> bool:
        order, place = self.order, PLACES[self.order.country]
        buyer = Buyer(
            order.person.email,
            order.person.name,
            order.street,
            place.city,
            place.postal_code,
            order.country if form.ships_to(order.country) else "",
            order.phone,
            # Someone else's card, since the order must have the parcel's name and address.
            cardholder="Morgan Paywell",
            billing_street="7 Counting House Yard",
        )
        return form.pay(buyer, card)


def option_for(session: Json, method: Method) -> int | None:
    """The position of the session's shipping option for this method."""
    names = [option["shipping_rate"]["display_name"] for option in session["shipping_options"]]
    return next((at for at, name in enumerate(names) if method.name.lower() in name.lower()), None)


def return_path(session: Json, session_id: str) -> str:
    """Where in the shop Checkout would send the customer of that session. Empty if nowhere."""
    url = session.get("return_url") or session["success_url"]
    if not url:
        return ""
    after_host = "".join(url.replace("{CHECKOUT_SESSION_ID}", session_id).split("/", 3)[3:])
    return "/" + after_host.partition("#")[0].lstrip("/\\")
