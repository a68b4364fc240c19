"""An account's story, for support."""

from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from accounts.models import Account
from billing import plans
from billing.models import CreditNote
from core.money import display


class Moment(NamedTuple):
    on: date
    text: str


def of(account: Account) -> list[Moment]:
    """Newest first."""
    moments = [
        Moment(account.created_on, "Opened the account"),
        *_members(account),
        *_subscriptions(account),
        *_invoices(account),
        *_mail(account),
    ]
    return sorted(moments, key=lambda moment: moment.on)[::-1]


def _members(account: Account) -> Iterator[Moment]:
    for member in account.members.all():
        yield Moment(member.joined_on, f"{member.email.lower()} joined")
        if member.removed_on:
            yield Moment(member.removed_on, f"{member.email.lower()} was removed")


def _subscriptions(account: Account) -> Iterator[Moment]:
    for subscription in account.subscriptions.started():
        yield Moment(subscription.started_on, f"Started a {subscription.kind} subscription")
        if subscription.ended_on:
            yield Moment(
                subscription.ended_on, f"Left the {plans.get(subscription.plan).name} plan"
            )


def _invoices(account: Account) -> Iterator[Moment]:
    for invoice in account.invoices.standing():
        yield Moment(invoice.issued_on, f"{invoice.number} for {display(invoice.total)} was issued")
        if invoice.overdue_on:
            yield Moment(invoice.overdue_on, f"{invoice.number} became overdue")
        if invoice.written_off_on:
            yield Moment(invoice.written_off_on, f"{invoice.number} was written off")
        if invoice.paid_on:
            yield Moment(invoice.paid_on, f"{invoice.number} was paid by {invoice.paid_by}")
    for note in CreditNote.objects.filter(invoice__account=account):
        yield Moment(note.issued_on, f"{note.number} for {display(note.amount)}: {note.reason}")


def _mail(account: Account) -> Iterator[Moment]:
    for mail in account.mail.exclude(kind="sign_in"):
        yield Moment(mail.on, f"We wrote: {mail.subject}")
