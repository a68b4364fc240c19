"""The routes that a server can have, and which of them an instance gets."""

import random
from typing import NamedTuple


class Route(NamedTuple):
    name: str
    module: str
    method: str
    subject: str  # What the id in its path names.
    words: str  # The last part of its path: two for `train`, then one for `test`.
    purpose: str
    breaks_in: tuple[str, ...] = ("python", "node")

    @property
    def is_write(self) -> bool:
        return self.method == "POST"


# fmt: off
BREAKING = (
    Route("receipt", "payments", "GET", "payment", "receipt outcome result",
          "A payment and its latest attempt"),
    Route("refunds", "payments", "GET", "charge", "refunds returns money-back",
          "What was refunded of a charge"),
    Route("payment_invoice", "payments", "GET", "payment", "invoice bill origin",
          "The invoice that a payment was raised for"),
    Route("session", "payments", "GET", "checkout", "status progress state",
          "How far a checkout has got"),
    Route("checkout", "payments", "POST", "member", "checkout purchases orders",
          "Starts a checkout that takes cards only"),
    Route("deposit", "payments", "POST", "member", "deposits top-ups prepayments",
          "Starts a payment that takes cards only"),
    Route("invoice_payment", "invoices", "GET", "invoice", "payment settlement collection",
          "Whether an invoice is paid, and its own payment"),
    Route("invoice_subscription", "invoices", "GET", "invoice", "subscription plan source",
          "The subscription behind an invoice"),
    Route("lines", "invoices", "GET", "invoice", "lines items breakdown",
          "An invoice's lines"),
    Route("tax", "invoices", "GET", "invoice", "tax taxes tax-summary",
          "The tax on an invoice"),
    Route("upcoming", "invoices", "GET", "member", "next-invoice upcoming forecast",
          "The next invoice that a customer will get"),
    Route("extra", "invoices", "POST", "member", "extras add-ons supplements",
          "Puts a one-off item on the next invoice"),
    Route("period", "subscriptions", "GET", "subscription", "period cycle term",
          "The current billing period"),
    Route("discount", "subscriptions", "GET", "subscription", "discount offer saving",
          "A subscription's discount"),
    Route("subscribe", "subscriptions", "POST", "member", "subscriptions sign-up enrolments",
          "Starts a subscription, to be paid in the browser"),
    Route("coupon", "subscriptions", "POST", "subscription", "coupon voucher concession",
          "Gives a subscription a coupon, in place of any that it has"),
    Route("cancel", "subscriptions", "POST", "subscription", "cancel end terminate",
          "Ends a subscription at once", ("node",)),
    Route("profile", "customers", "GET", "member", "profile preferences labels",
          "A customer's tier and other labels", ("python",)),
    Route("features", "catalog", "GET", "product", "features highlights benefits",
          "A product's selling points"),
    Route("promotion", "catalog", "GET", "promotion", "terms value worth",
          "What a promotion code takes off"),
)
STEADY = (
    Route("refund", "payments", "POST", "payment", "refund reimburse pay-back",
          "Refunds part of a payment", ()),
    Route("history", "invoices", "GET", "member", "invoices bills statement",
          "A customer's latest invoices", ()),
    Route("standing", "subscriptions", "GET", "subscription", "standing summary overview",
          "A subscription's status and quantities", ()),
    Route("contact", "customers", "GET", "member", "contact details card",
          "A customer's name and address for email", ()),
    Route("prices", "catalog", "GET", "product", "prices rates tariff",
          "A product's prices", ()),
)
# fmt: on

# Every `test` instance has both routes of one pair, and no `train` instance has.
HELD_OUT = (("period", "upcoming"), ("receipt", "tax"), ("lines", "coupon"))


def choose_routes(
    language: str, split: str, count: int, always: tuple[str, ...], rng: random.Random
) -> list[Route]:
    """`count` routes that the upgrade breaks, and the steady one of each module that they use."""
    names = [*always, *(rng.choice(HELD_OUT) if split == "test" else ())]
    barred = {rng.choice(pair) for pair in HELD_OUT} if split == "train" else set()
    others = [
        route.name
        for route in BREAKING
        if language in route.breaks_in and route.name not in (*names, *barred)
    ]
    names += rng.sample(others, count - len(names))
    breaking = [route for route in BREAKING if route.name in names]
    modules = {route.module for route in breaking}
    return [*breaking, *(route for route in STEADY if route.module in modules)]
