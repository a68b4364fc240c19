"""How a grader's visitor pays in Checkout, hosted or embedded."""

import re
from importlib.resources import files

from stripe_gym.envs.common.buyers import CVC, GOOD_CARD, STATES, Buyer
from stripe_gym.grading.controls import Controls
from stripe_gym.grading.visitor import Visitor
from stripe_gym.host import runtime
from stripe_gym.simulator import Account
from stripe_gym.simulator.checkout.purchase import Details
from stripe_gym.simulator.checkout.sessions import require_session
from stripe_gym.simulator.payments.common import address
from stripe_gym.simulator.web.wording import country_name
from stripe_gym.staging.checkout import card_method, send_form

_CHECKOUT = r"^https://checkout\.stripe\.com/.*?(cs_test_[A-Za-z0-9]+)"
_CHALLENGE = r"^https://hooks\.stripe\.com/"
_TO_CARD = "button.switch.card"
_FILL = (files(__package__) / "fill_checkout.js").read_text()
_TEXTS = "selector => [...document.querySelectorAll(selector)].map(each => each.textContent.trim())"


class CheckoutForm:
    """Stripe's own form, on show. It works in any language and with any optional fields."""

    def __init__(self, visitor: Visitor, frame: Controls, session_id: str) -> None:
        self.frame = frame
        self.session_id = session_id
        self.is_embedded = not re.match(_CHECKOUT, visitor.url)
        self._visitor = visitor

    def total(self) -> int | None:
        """What it would charge now, in the smallest unit."""
        shown = self.frame.evaluate("document.querySelector('[name=total]').value")
        return int(shown) if shown else None

    def errors(self) -> list[str]:
        return self._texts("[role=alert]")

    def shipping_options(self) -> list[str]:
        return self._texts("label:has([name=delivery])")

    def ships_to(self, country: str) -> bool:
        return self._country(country) in self._texts("[name=ship-country] option")

    def choose_shipping(self, position: int) -> bool:
        return self.frame.click_selector(f"[name=delivery][value='{position}']")

    def apply_code(self, code: str) -> bool:
        """False if the form has no field for a code, or refuses this one."""
        enter = "code => !!(document.querySelector('[name=new-code]').value = code)"
        return (
            bool(self.frame.evaluate(enter, code))
            and self.frame.click_selector("[value=apply-code]")
            and bool(self._texts("[value=remove-code]"))
        )

    def pay(self, buyer: Buyer, card: str = GOOD_CARD, authenticates: bool = True) -> bool:
        """Fills the form, sends it, and answers a 3-D Secure challenge if one comes.

        True if the form was sent, even if the card was then declined: ask Stripe what happened.
        After a decline it can be called again.
        """
        if self._texts(_TO_CARD):  # The form opens on the session's first way to pay.
            self.frame.click_selector(_TO_CARD)
        address = {"street": buyer.street, "city": buyer.city, "postcode": buyer.postal_code}
        values = {
            f"{use}-{part}": text for use in ("ship", "bill") for part, text in address.items()
        }
        values |= {"email": buyer.email, "phone": buyer.phone, "card-code": CVC}
        values |= {"card-number": card, "card-expiry": buyer.card_expiry}
        values |= dict.fromkeys(("ship-name", "full-name"), buyer.name)
        values["card-name"] = buyer.cardholder or buyer.name
        values["bill-street"] = buyer.billing_street or buyer.street
        values["bill-postcode"] = buyer.billing_postal_code or buyer.postal_code
        if buyer.country:
            values |= dict.fromkeys(("ship-country", "bill-country"), self._country(buyer.country))
        states = {self._country(code): state for code, state in STATES.items()}
        if self.frame.evaluate(_FILL, {"values": values, "states": states}) != []:
            return False
        if self._texts("[data-reprices]"):
            self._visitor.rest()
        if not self.frame.click_selector("button.submit"):
            return False
        challenge = self._visitor.stripe_frame(_CHALLENGE, wait=False)
        answer = "complete" if authenticates else "fail"
        return challenge is None or challenge.click_selector(f"button[value={answer}]")

    def _country(self, code: str) -> str:
        return country_name(code, self.frame.evaluate("document.documentElement.lang") or "en")

    def _texts(self, selector: str) -> list[str]:
        return list(self.frame.evaluate(_TEXTS, selector) or [])


def checkout_form(visitor: Visitor) -> CheckoutForm | None:
    """Waits for Checkout to be on show, in the app's page or in its place. No copy counts."""
    frame = visitor.stripe_frame(_CHECKOUT)
    found = re.match(_CHECKOUT, frame.url) if frame else None
    return CheckoutForm(visitor, frame, found[1]) if frame and found else None


def pay_without_browser(
    account: Account, session_id: str, buyer: Buyer, card: str = GOOD_CARD, shipping: int = 0
) -> None:
    """Sends an open session's form with no page, which is far quicker. A challenge stays open."""
    place = {"line1": buyer.street, "city": buyer.city, "postal_code": buyer.postal_code}
    country = buyer.country or account.profile.country
    home = address(place | {"country": country, "state": STATES.get(country)})
    billing = {"line1": buyer.billing_street, "postal_code": buyer.billing_postal_code}
    details = Details(
        email=buyer.email,
        name=buyer.cardholder or buyer.name,
        phone=buyer.phone,
        address=home | {part: text for part, text in billing.items() if text},
        shipping={"name": buyer.name, "address": home},
    )
    method = card_method(card, buyer.card_expiry, CVC)
    runtime.call(
        lambda: send_form(account, require_session(account, session_id), details, method, shipping)
    )
