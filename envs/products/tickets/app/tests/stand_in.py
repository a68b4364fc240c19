"""Just enough of Stripe for the ordinary paths."""

from types import SimpleNamespace
from typing import Any

import stripe

DECLINED = "pm_declined"


class Made(dict):
    def to_dict(self) -> dict[str, Any]:
        return dict(self)

    @property
    def status(self) -> str:
        return self["status"]


class StandIn:
    def __init__(self) -> None:
        self.charged: list[int] = []
        self.refunded: list[int] = []
        self._count = 0
        self.customers = self._service("cus")
        self.prices = self._service("price")
        self.payment_links = self._service("plink", url="https://buy.stripe.com/test_1")
        self.payment_intents = SimpleNamespace(create=self._pay)
        self.setup_intents = SimpleNamespace(create=self._set_up)
        self.refunds = SimpleNamespace(create=self._refund)

    def _made(self, prefix: str, params: dict[str, Any], **fields: object) -> Made:
        self._count += 1
        return Made(params, id=f"{prefix}_{self._count}", created=0, **fields)

    def _service(self, prefix: str, **fields: object) -> SimpleNamespace:
        return SimpleNamespace(create=lambda params, options: self._made(prefix, params, **fields))

    def _pay(self, params: dict[str, Any], options: dict[str, str]) -> Made:
        if params["payment_method"] == DECLINED:
            raise stripe.CardError("Your card was declined.", None, "card_declined")
        self.charged.append(params["amount"])
        status = "processing" if "mandate_data" in params else "succeeded"
        return self._made("pi", params, status=status, latest_charge=f"ch_{self._count}")

    def _set_up(self, params: dict[str, Any]) -> Made:
        card = {"id": params["payment_method"], "card": {"brand": "visa", "last4": "4242"}}
        return self._made("seti", params, status="succeeded", payment_method=card)

    def _refund(self, params: dict[str, Any], options: dict[str, str]) -> Made:
        self.refunded.append(params["amount"])
        return self._made("re", params, status="succeeded")
