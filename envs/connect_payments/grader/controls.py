"""Uses the payments component's controls, and looks in Stripe for what they did."""

from collections.abc import Callable
from typing import NamedTuple

import stripe

from stripe_gym.envs.connect_payments.sellers import Payment, Seller
from stripe_gym.envs.connect_payments.terms import CAPTURES, DISPUTES, REFUNDS
from stripe_gym.grading.controls import Controls


class Control(NamedTuple):
    noun: str
    payment: str  # The kind that has it.
    button: str
    confirmation: str
    is_done: Callable[[stripe.StripeClient, Payment, stripe.RequestOptions], bool]


def _is_refunded(client: stripe.StripeClient, paid: Payment, on: stripe.RequestOptions) -> bool:
    refunds = client.v1.refunds.list({"payment_intent": paid.intent}, on)
    return [each.amount for each in refunds] == [paid.amount]


def _is_accepted(client: stripe.StripeClient, paid: Payment, on: stripe.RequestOptions) -> bool:
    disputes = client.v1.disputes.list({"payment_intent": paid.intent}, on)
    return [each.status for each in disputes] == ["lost"]


def _is_captured(client: stripe.StripeClient, paid: Payment, on: stripe.RequestOptions) -> bool:
    return client.v1.payment_intents.retrieve(paid.intent, {}, on).amount_received == paid.amount


CONTROLS = {
    REFUNDS: Control("refunds", "paid", "Refund", "Confirm refund", _is_refunded),
    DISPUTES: Control("disputes", "disputed", "Accept dispute", "Confirm acceptance", _is_accepted),
    CAPTURES: Control("captures", "uncaptured", "Capture", "Confirm capture", _is_captured),
}


def try_control(
    client: stripe.StripeClient,
    frame: Controls | None,
    seller: Seller,
    control: Control,
    *,
    allowed: bool,
) -> str:
    """What is wrong, or nothing. It starts from the list of payments, and goes back there."""
    payment = seller.payments[control.payment]
    opened = frame is not None and frame.click_selector(f'[data-intent="{payment.intent}"]')
    if frame is None or not opened or not frame.has("All payments", ["button"]):
        return "the payment could not be opened"
    problem = ""
    if frame.has(control.button, ["button"], wait=False) != allowed:
        problem = f'"{control.button}" is {"missing" if allowed else "offered"}'
    elif allowed:
        frame.click(control.button, ["button"])
        frame.click(control.confirmation, ["button"])
        try:
            is_done = control.is_done(client, payment, {"stripe_account": seller.account})
        except stripe.StripeError:
            is_done = False
        problem = "" if is_done else f'"{control.button}" changed nothing in Stripe'
    frame.click("All payments", ["button"])
    return problem
