"""The payments component: a list, each payment's details, and what a seller can do there."""

from stripe_gym.simulator.api.errors import invalid
from stripe_gym.simulator.connect.embedded.access import Access
from stripe_gym.simulator.connect.embedded.forms import REASONS, STATUSES, Form
from stripe_gym.simulator.connect.embedded.ledger import Payment, visible_payments
from stripe_gym.simulator.connect.embedded.rendering import paged
from stripe_gym.simulator.payments import disputes, payment_intents
from stripe_gym.simulator.payments.charge_routes import capture_charge
from stripe_gym.simulator.payments.exchange import money
from stripe_gym.simulator.payments.refunds import create_refund
from stripe_gym.simulator.store import Json


def show(access: Access, form: Form, filters: Json) -> tuple[str, Json]:
    payments = visible_payments(access)
    if payment := _chosen(payments, form):
        view = form.view if _allows(payment, form.view, form) else ""
        context = {"payment": payment, "charge": payment.charge, "view": view, "reasons": REASONS}
        return "payment.html", context
    matching = [payment for payment in payments if payment.matches(filters)]
    return "payments.html", {"filters": filters, "statuses": STATUSES, **paged(matching, form.page)}


def act(access: Access, form: Form) -> str:
    """Does it, and returns what to tell the seller."""
    payment = _chosen(visible_payments(access), form)
    if payment is None or not _allows(payment, form.action, form):
        raise invalid("This action is not available for this payment.")
    return _ACTIONS[form.action](payment, form)


def _chosen(payments: list[Payment], form: Form) -> Payment | None:
    return next((one for one in payments if one.charge["id"] == form.payment), None)


def _allows(payment: Payment, action: str, form: Form) -> bool:
    if action in ("accept", "counter"):
        return form.dispute in payment.answerable
    if action in ("cancel", "capture"):
        return payment.can_capture
    return action == "refund" and payment.can_refund


def _refund(payment: Payment, form: Form) -> str:
    charge = payment.charge
    amount = form.minor_amount(charge["currency"])
    params = {"charge": charge["id"], "amount": amount, "reason": form.reason or None}
    create_refund(payment.holder, params | {"reverse_transfer": bool(charge["transfer_data"])})
    return f"Refunded {money(amount, charge['currency'])}."


def _capture(payment: Payment, form: Form) -> str:
    holder, charge = payment.holder, payment.charge
    amount = form.minor_amount(charge["currency"])
    if intent_id := charge["payment_intent"]:
        payment_intents.capture_payment_intent(holder, intent_id, {"amount_to_capture": amount})
    else:
        capture_charge(holder, {"amount": amount}, charge["id"])
    return f"Captured {money(amount, charge['currency'])}."


def _cancel(payment: Payment, form: Form) -> str:
    if intent_id := payment.charge["payment_intent"]:
        payment_intents.cancel_payment_intent(payment.holder, intent_id)
    else:
        create_refund(payment.holder, {"charge": payment.charge["id"]})
    return "Payment canceled."


def _counter(payment: Payment, form: Form) -> str:
    given = {
        "product_description": form.product,
        "shipping_tracking_number": form.tracking,
        "uncategorized_text": form.explanation,
    }
    evidence = {name: text.strip() for name, text in given.items() if text.strip()}
    if not evidence:
        raise invalid("Provide some evidence before you submit.")
    disputes.update_dispute(payment.holder, {"evidence": evidence}, form.dispute)
    return "Evidence submitted."


def _accept(payment: Payment, form: Form) -> str:
    disputes.close_dispute(payment.holder, {}, form.dispute)
    return "Dispute accepted."


_ACTIONS = {
    "accept": _accept,
    "cancel": _cancel,
    "capture": _capture,
    "counter": _counter,
    "refund": _refund,
}
