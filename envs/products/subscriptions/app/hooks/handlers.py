"""What each of Stripe's events means to us. A handler gets the event's object."""

from collections.abc import Callable

from accounts import cards, customers
from accounts.models import Account
from billing import payments, refunds
from billing.models import CLASSIC, Invoice
from core.gateway import label
from core.http import Json
from disputes import tracking as disputes  # <feature disputes/>
from legacy import classic
from topups import returns as topups  # <feature topups/>


def on_checkout_completed(session: Json) -> None:
    account = customers.account_of(session["customer"])
    if account and session["mode"] == "setup" and label(session, "purpose") == "card":
        cards.finish_setup(account, session["setup_intent"])


def on_customer_updated(customer: Json) -> None:
    account = customers.account_of(customer["id"])
    if account:
        cards.refresh(account)


def on_payment_method_changed(method: Json) -> None:
    for account in Account.objects.filter(card_id=method["id"]):
        cards.refresh(account)


def on_invoice_closed(invoice: Json) -> None:
    is_ours = Invoice.objects.filter(stripe_invoice=invoice["id"]).exists()
    if is_ours or classic.get_local(classic.subscription_id_of(invoice)):
        payments.follow(invoice["id"])


def on_refund(refund: Json) -> None:
    # <feature topups>
    if topup := topups.paid_by(refund["payment_intent"]):
        topups.absorb_refund(topup, refund)
        return
    # </feature>
    invoice = payments.invoice_paid_by(refund["payment_intent"])
    if invoice:
        refunds.absorb(refund, invoice)


def on_subscription_changed(remote: Json) -> None:
    subscription = classic.get_local(remote["id"])
    if subscription and subscription.kind == CLASSIC and subscription.is_live:
        classic.sync(subscription)


HANDLERS: dict[str, Callable[[Json], None]] = {
    # <feature disputes>
    "charge.dispute.closed": disputes.on_event,
    "charge.dispute.created": disputes.on_event,
    "charge.dispute.updated": disputes.on_event,
    # </feature>
    "checkout.session.completed": on_checkout_completed,
    "customer.subscription.deleted": on_subscription_changed,
    "customer.subscription.updated": on_subscription_changed,
    "customer.updated": on_customer_updated,
    "invoice.marked_uncollectible": on_invoice_closed,
    "invoice.paid": on_invoice_closed,
    "invoice.voided": on_invoice_closed,
    "payment_method.automatically_updated": on_payment_method_changed,
    "payment_method.detached": on_payment_method_changed,
    "payment_method.updated": on_payment_method_changed,
    "refund.created": on_refund,
    "refund.failed": on_refund,
}
