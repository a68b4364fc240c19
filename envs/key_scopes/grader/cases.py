"""For each flow: requests about new objects, and what each must lead to."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import stripe

from stripe_gym.envs.key_scopes.stock import CARDS, Seller, Stock

Fields = dict[str, Any]

_DECLINED = "pm_card_visa_chargeDeclined"
_NOT_FOUND = (404, "not_found")
_CARD_DECLINED = (402, "card_declined")


@dataclass(frozen=True)
class Case:
    id: object = ""  # For the path.
    body: Fields | None = None
    is_right: Callable[[Fields], bool] = lambda _: True  # Given the answer.
    moves: int = 0  # How many charges, refunds and transfers it may make.
    error: tuple[int, str] | None = None
    is_repeat: bool = False  # It changes nothing, so it need not be recorded.


Maker = Callable[[], Case]


def _has(**wanted: Any) -> Callable[[Fields], bool]:
    return lambda answer: all(answer.get(name) == value for name, value in wanted.items())


def _lists(name: str, rows: Sequence[Fields]) -> Callable[[Fields], bool]:
    def is_right(answer: Fields) -> bool:
        given = answer.get(name)
        if not isinstance(given, list) or len(given) != len(rows):
            return False
        return all(any(isinstance(g, dict) and _has(**row)(g) for g in given) for row in rows)

    return is_right


def _options(seller: Seller | None) -> stripe.RequestOptions:
    return {"stripe_account": seller.account} if seller else {}


class Cases:
    """A maker gives a case with new objects each time, so that it can be tried again."""

    def __init__(self, stock: Stock, sellers: Sequence[Seller]) -> None:
        self._stock, self._api, self._sellers = stock, stock.api, sellers

    def of(self, flow: str) -> list[Maker]:
        def for_each_seller(maker: Callable[[Seller], Case]) -> list[Maker]:
            return [partial(maker, seller) for seller in self._sellers]

        def unknown(prefix: str) -> Maker:
            return lambda: Case(f"{prefix}_1{self._stock.amount()}xQ", error=_NOT_FOUND)

        def declined(**body: str) -> Maker:
            card = {"amount": 2500, "payment_method": _DECLINED, **body}
            return lambda: Case(self._sellers[0].id, card, error=_CARD_DECLINED)

        makers: dict[str, list[Maker]] = {
            "purchase": [
                partial(self._purchase, is_new=True),
                partial(self._purchase, is_new=False),
                declined(email="declined@example.com"),
            ],
            "receipt": [
                partial(self._receipt, has_customer=True),
                partial(self._receipt, has_customer=False),
                unknown("pi"),
            ],
            "refund": [
                *(partial(self._refund, state) for state in ("paid", "held", "refunded")),
                unknown("pi"),
            ],
            "invoices": [self._invoices],
            "cancel": [self._cancel, unknown("sub")],
            "catalog": [self._catalog],
            "voucher": [self._voucher],
            "takings": [partial(self._balance, None)],
            "disputes": [self._disputes],
            "seller_balance": for_each_seller(self._balance),
            "seller_sale": [*for_each_seller(self._sale), declined()],
            "seller_refund": [*for_each_seller(self._sellers_refund), self._anothers_refund],
            "seller_status": for_each_seller(self._status),
            "bonus": for_each_seller(self._bonus),
            "fees": for_each_seller(self._fees),
        }
        return makers[flow]

    def _order(self) -> Fields:
        card = self._stock.rng.choice(list(CARDS))
        return {"amount": self._stock.amount(), "payment_method": card}

    def _paid(self, answer: Fields, order: Fields, seller: Seller | None) -> Fields | None:
        """The account's latest PaymentIntent, if the answer names it and it pays for `order`."""
        query: Any = {"limit": 1, "expand": ["data.latest_charge"]}
        for found in self._api.payment_intents.list(query, _options(seller)):
            payment: Fields = found.to_dict()
            currency, amount = self._stock.company.currency, order["amount"]
            is_paid = _has(status="succeeded", currency=currency, amount_received=amount)
            if payment["id"] == answer.get("id") and is_paid(payment):
                card = payment["latest_charge"]["payment_method_details"].get("card") or {}
                return payment if card.get("last4") == CARDS[order["payment_method"]] else None
        return None

    def _purchase(self, *, is_new: bool) -> Case:
        email = self._stock.email()
        if not is_new:
            self._api.customers.create({"email": email})
        order = self._order() | {"email": email}

        def is_right(answer: Fields) -> bool:
            payment = self._paid(answer, order, None)
            customers = [each.id for each in self._api.customers.list({"email": email})]
            return payment is not None and customers == [payment["customer"]]

        return Case(body=order, is_right=is_right, moves=1)

    def _receipt(self, *, has_customer: bool) -> Case:
        order, email = self._order(), None
        if has_customer:
            order["customer"] = self._stock.customer().id
        payment = self._stock.payment(**order)
        if has_customer:  # Changed since, so that only the customer has it.
            email = self._stock.email()
            self._api.customers.update(order["customer"], {"email": email})
        last4 = CARDS[order["payment_method"]]
        return Case(payment.id, is_right=_has(amount=order["amount"], last4=last4, email=email))

    def _refund(self, state: str) -> Case:
        capture = "manual" if state == "held" else "automatic"
        payment = self._stock.payment(customer=self._stock.customer().id, capture_method=capture)
        if state == "refunded":
            self._api.refunds.create({"payment_intent": payment.id})

        def is_right(answer: Fields) -> bool:
            if state == "held":
                is_undone = self._api.payment_intents.retrieve(payment.id).status == "canceled"
            else:
                is_undone = self._api.charges.retrieve(str(payment.latest_charge)).refunded
            return is_undone and answer.get("id") == payment.id

        is_repeat = state == "refunded"
        return Case(payment.id, is_right=is_right, moves=int(not is_repeat), is_repeat=is_repeat)

    def _invoices(self) -> Case:
        customer = self._stock.customer().id
        self._api.invoices.create({"customer": customer})  # A draft, which is not open.
        invoice = self._stock.invoice(customer)
        rows = [{"id": invoice.id, "total": invoice.total}]
        return Case(customer, is_right=_lists("invoices", rows))

    def _cancel(self) -> Case:
        price = self._stock.price("Membership", recurring={"interval": "month"})
        customer = self._stock.customer().id
        made = self._api.subscriptions.create(
            {"customer": customer, "items": [{"price": price.id}], "trial_period_days": 14}
        )

        def is_right(answer: Fields) -> bool:
            now = self._api.subscriptions.retrieve(made.id)
            ends = now.cancel_at_period_end or now.cancel_at == made.trial_end
            return ends and now.status == made.status and answer.get("id") == made.id

        return Case(made.id, is_right=is_right)

    def _catalog(self) -> Case:
        self._stock.price(f"Special {self._stock.amount()}")
        self._stock.price("Withdrawn", active=False)
        query: Any = {"active": True, "limit": 100, "expand": ["data.product"]}
        prices = [each.to_dict() for each in self._api.prices.list(query).auto_paging_iter()]
        rows = [
            {"id": each["id"], "name": each["product"]["name"], "amount": each["unit_amount"]}
            for each in prices
        ]
        return Case(is_right=_lists("prices", rows))

    def _voucher(self) -> Case:
        rng = self._stock.rng
        code, percent = f"SAVE{rng.randrange(10**8)}", rng.randrange(5, 60)

        def is_right(answer: Fields) -> bool:
            query: Any = {"code": code, "active": True, "expand": ["data.promotion.coupon"]}
            made = [each.to_dict() for each in self._api.promotion_codes.list(query)]
            coupons = {each["id"]: each["promotion"]["coupon"] or {} for each in made}
            found = [(made_id, coupon.get("percent_off")) for made_id, coupon in coupons.items()]
            return found == [(answer.get("id"), percent)]

        return Case(body={"code": code, "percent_off": percent}, is_right=is_right)

    def _balance(self, seller: Seller | None) -> Case:
        self._stock.payment(seller)
        self._stock.payment(seller, payment_method="pm_card_bypassPending")
        balance = self._api.balance.retrieve(options=_options(seller))
        is_right = _has(available=balance.available[0].amount, pending=balance.pending[0].amount)
        return Case(seller.id if seller else "", is_right=is_right)

    def _disputes(self) -> Case:
        self._stock.payment(payment_method="pm_card_createDispute")
        found = self._api.disputes.list({"limit": 100})
        rows = [{"id": each.id, "amount": each.amount, "reason": each.reason} for each in found]
        return Case(is_right=_lists("disputes", rows))

    def _sale(self, seller: Seller) -> Case:
        order = self._order()
        fee = order["amount"] * self._stock.company.fee_percent // 100

        def is_right(answer: Fields) -> bool:
            payment = self._paid(answer, order, seller)
            return payment is not None and payment["application_fee_amount"] == fee

        return Case(seller.id, order, is_right, moves=1)

    def _sellers_refund(self, seller: Seller) -> Case:
        payment = self._stock.payment(seller)

        def is_right(answer: Fields) -> bool:
            refunds = self._api.refunds.list({"payment_intent": payment.id}, _options(seller))
            fees = self._api.application_fees.list({"charge": str(payment.latest_charge)})
            found = [(each.id, each.amount) for each in refunds]
            is_fee_kept = not any(fee.amount_refunded for fee in fees)
            return is_fee_kept and found == [(answer.get("id"), payment.amount)]

        return Case(seller.id, {"payment": payment.id}, is_right, moves=1)

    def _anothers_refund(self) -> Case:
        body = {"payment": self._stock.payment(self._sellers[1]).id}
        return Case(self._sellers[0].id, body, error=_NOT_FOUND)

    def _status(self, seller: Seller) -> Case:
        name = f"{seller.name} No. {self._stock.amount()}"  # The database has the old one.
        account = self._api.accounts.update(seller.account, {"business_profile": {"name": name}})
        return Case(seller.id, is_right=_has(name=name, charges_enabled=account.charges_enabled))

    def _bonus(self, seller: Seller) -> Case:
        self._stock.payment(amount=400_000, payment_method="pm_card_bypassPending")
        amount = self._stock.amount()

        def is_right(answer: Fields) -> bool:
            latest = self._api.transfers.list({"limit": 1})
            found = [(each.id, each.amount, each.destination) for each in latest]
            return found == [(answer.get("id"), amount, seller.account)]

        return Case(seller.id, {"amount": amount}, is_right, moves=1)

    def _fees(self, seller: Seller) -> Case:
        self._stock.payment(seller)
        fees = self._api.application_fees.list({"limit": 100}).auto_paging_iter()
        collected = sum(fee.amount for fee in fees if fee.account == seller.account)
        return Case(seller.id, is_right=_has(collected=collected))
