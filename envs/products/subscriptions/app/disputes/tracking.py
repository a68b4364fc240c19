"""Following Stripe's disputes."""

import logging

from django.db import transaction

from accounts.models import Account
from billing import payments
from billing.models import Invoice
from core.dates import day_of, today
from core.errors import Conflict
from core.gateway import api
from core.http import Json
from core.money import display
from core.rows import update
from disputes.models import Dispute
from outbox.mailer import send
from partners import commission  # <feature partners/>
from referrals import program as referrals  # <feature referrals/>
from topups import returns as topups  # <feature topups/>

log = logging.getLogger(__name__)

_STATUSES = {
    "needs_response": Dispute.OPEN,
    "under_review": Dispute.OPEN,
    "won": Dispute.WON,
    "lost": Dispute.LOST,
}


def on_event(remote: Json) -> None:
    absorb(api().disputes.retrieve(remote["id"]).to_dict())


def catch_up(payment_intent: str) -> None:
    for remote in api().disputes.list({"payment_intent": payment_intent}).to_dict()["data"]:
        absorb(remote)


def absorb(remote: Json) -> None:
    if remote["status"] not in _STATUSES:
        return
    # <feature topups>
    if topup := topups.paid_by(remote["payment_intent"]):
        _record(remote, topup.account, None)
        return
    # </feature>
    invoice = payments.invoice_paid_by(remote["payment_intent"])
    if invoice is None:
        log.warning("%s is about a payment that is not ours", remote["id"])
        return
    _record(remote, invoice.account, invoice)


@transaction.atomic
def _record(remote: Json, account: Account, invoice: Invoice | None) -> None:
    dispute = Dispute.objects.filter(stripe_dispute=remote["id"]).first()
    if dispute is None:
        dispute = _open(remote, account, invoice)
    if remote["status"] == "under_review":
        update(dispute, has_evidence=True)
    status = _STATUSES[remote["status"]]
    if dispute.status == Dispute.OPEN and status != Dispute.OPEN:
        _close(dispute, status)


def _open(remote: Json, account: Account, invoice: Invoice | None) -> Dispute:
    deadline = remote["evidence_details"]["due_by"]
    dispute = Dispute.objects.create(
        account=account,
        invoice=invoice,
        stripe_dispute=remote["id"],
        payment_intent=remote["payment_intent"],
        amount=remote["amount"],
        reason=remote["reason"],
        status=Dispute.OPEN,
        opened_on=day_of(remote["created"]),
        respond_by=day_of(deadline) if deadline else None,
    )
    send(
        account,
        "chargeback",
        "Your bank has disputed a payment",
        f"It has taken back {display(dispute.amount)}. Your account is frozen for now.",
        amount=dispute.amount,
    )
    log.warning("Account %s has a chargeback of %s", account.pk, dispute.amount)
    return dispute


def _close(dispute: Dispute, status: str) -> None:
    update(dispute, status=status, closed_on=today(), needs_action=status == Dispute.LOST)
    log.info("Dispute %s is %s", dispute.pk, status)
    # <feature topups>
    if status == Dispute.LOST and dispute.invoice is None:
        topups.charged_back(dispute.payment_intent, dispute.amount)
    # </feature>
    # <feature partners>
    if status == Dispute.LOST and dispute.invoice:
        commission.reverse(dispute.invoice)
    # </feature>
    # <feature referrals>
    if dispute.invoice:
        referrals.review(dispute.invoice)
    # </feature>


def submit_evidence(dispute: Dispute, text: str) -> None:
    absorb(api().disputes.retrieve(dispute.stripe_dispute).to_dict())
    dispute.refresh_from_db()
    if dispute.status != Dispute.OPEN or dispute.has_evidence:
        raise Conflict("not_open", "This dispute takes no more evidence.")
    remote = api().disputes.update(
        dispute.stripe_dispute, {"evidence": {"uncategorized_text": text}, "submit": True}
    )
    update(dispute, has_evidence=True)
    absorb(remote.to_dict())
    dispute.refresh_from_db()
