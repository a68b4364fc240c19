"""What follows from a payment's outcome. Both functions run in their caller's transaction."""

from boxoffice.bank import debits  # <feature bank_debits/>
from boxoffice.db import Row
from boxoffice.gifts import giftcards  # <feature gift_credit/>
from boxoffice.instalments import collection, plans  # <feature instalments/>
from boxoffice.members import billing  # <feature memberships/>
from boxoffice.orders import lifecycle, store
from boxoffice.resale import purchases  # <feature resale/>
from boxoffice.transfers import acceptance  # <feature transfers/>
from boxoffice.upgrades import moves  # <feature upgrades/>


def _deliver_order(payment: Row) -> bool:
    order = store.get(payment["order_id"])
    if not store.is_open(order):
        return False
    # <feature instalments>
    if plans.exists(order["id"]):
        plans.begin(order, payment)
        return True
    # </feature>
    lifecycle.mark_paid(order["id"])
    return True


def deliver(payment: Row) -> bool:
    """False if what was paid for cannot be had any more."""
    purpose = payment["purpose"]
    if purpose == "order":
        return _deliver_order(payment)
    # <feature memberships>
    if purpose == "membership":
        return billing.paid(payment)
    # </feature>
    # <feature gift_credit>
    if purpose == "gift card":
        return giftcards.paid(payment)
    # </feature>
    # <feature instalments>
    if purpose in ("instalment", "payoff"):
        return collection.paid(payment)
    # </feature>
    # <feature transfers>
    if purpose == "transfer":
        return acceptance.paid(payment)
    # </feature>
    # <feature upgrades>
    if purpose == "upgrade":
        return moves.paid(payment)
    # </feature>
    # <feature resale>
    if purpose == "resale":
        return purchases.paid(payment)
    # </feature>
    raise ValueError(f"Payment {payment['id']} has the unknown purpose {purpose!r}.")


def _release_order(payment: Row) -> None:
    order = store.get(payment["order_id"])
    if order["status"] == "pending":
        lifecycle.fail(order["id"])
    # <feature bank_debits>
    elif order["status"] == "processing":
        debits.bounced(order, payment)
    # </feature>


def release(payment: Row) -> None:
    """Lets go of what was kept for a payment that has failed."""
    purpose = payment["purpose"]
    if purpose == "order":
        _release_order(payment)
    # <feature memberships>
    elif purpose == "membership":
        billing.failed(payment)
    # </feature>
    # <feature gift_credit>
    elif purpose == "gift card":
        giftcards.failed(payment)
    # </feature>
    # <feature instalments>
    elif purpose in ("instalment", "payoff"):
        collection.failed(payment)
    # </feature>
    # <feature transfers>
    elif purpose == "transfer":
        acceptance.failed(payment)
    # </feature>
    # <feature upgrades>
    elif purpose == "upgrade":
        moves.failed(payment)
    # </feature>
    # <feature resale>
    elif purpose == "resale":
        purchases.failed(payment)
    # </feature>
