"""What we write to customers."""

from datetime import date

from accounts.models import Account, Member
from billing.models import CreditNote, Invoice, Subscription
from core.business import company_name
from core.dates import spoken
from core.money import display
from outbox.mailer import send


def welcome(account: Account) -> None:
    send(
        account,
        "welcome",
        f"Welcome to {company_name()}",
        "Your account is ready. Choose a plan, and invite your colleagues.",
    )


def sign_in(member: Member, url: str) -> None:
    send(
        member.account,
        "sign_in",
        f"Sign in to {company_name()}",
        f"This link signs you in, once, in the next half hour:\n{url}",
        to=member.email,
    )


def receipt(invoice: Invoice) -> None:
    send(
        invoice.account,
        "receipt",
        f"Receipt for invoice {invoice.number}",
        f"Thank you. We have received {display(invoice.amount_due)} by {invoice.paid_by}.",
        amount=invoice.amount_due,
    )


def payment_failed(invoice: Invoice) -> None:
    text = f"We could not collect {display(invoice.amount_due)}."
    if invoice.next_attempt_on:
        text += f" We will try again on {spoken(invoice.next_attempt_on)}."
    send(
        invoice.account,
        "payment_failed",
        f"Invoice {invoice.number} is unpaid",
        f"{text} Please check your card, or pay here:\n{invoice.pay_url}",
        amount=invoice.amount_due,
    )


def suspended(subscription: Subscription) -> None:
    send(
        subscription.account,
        "suspended",
        "Your subscription is suspended",
        "An invoice is still unpaid. Your data is safe, and you get it back when you have paid.",
    )


def ended(subscription: Subscription) -> None:
    send(
        subscription.account,
        "ended",
        "Your subscription has ended",
        f"It ended on {spoken(subscription.ended_on)}. You are welcome back at any time.",
    )


def credit_note(note: CreditNote) -> None:
    parts = []
    if note.refunded:
        parts.append(f"{display(note.refunded)} is on its way back to you.")
    if note.credited:
        parts.append(f"{display(note.credited)} has been added to your account credit.")
    send(
        note.invoice.account,
        "credit_note",
        f"Credit note {note.number} for invoice {note.invoice.number}",
        " ".join(parts),
        amount=note.amount,
    )


def refund_failed(account: Account, amount: int) -> None:
    send(
        account,
        "refund_failed",
        "Your refund could not be delivered",
        f"Your bank did not accept {display(amount)}, so we have added it to your account credit.",
        amount=amount,
    )


def price_change(subscription: Subscription, earliest: date) -> None:
    send(
        subscription.account,
        "price_change",
        "Your price is changing",
        f"From your first renewal on or after {spoken(earliest)}, a month costs "
        f"{display(subscription.new_base_price)}, and {display(subscription.new_seat_price)} "
        "for each further seat.",
    )


def trial_ending(subscription: Subscription) -> None:
    send(
        subscription.account,
        "trial_ending",
        "Your trial ends soon",
        f"It ends on {spoken(subscription.period_end)}. Make sure that we have your card.",
        occasion=f"{subscription.pk}:{subscription.period_end}",
    )


def card_expiring(account: Account) -> None:
    send(
        account,
        "card_expiring",
        "Your card expires soon",
        f"The card ending in {account.card_last4} expires in "
        f"{account.card_exp_month:02}/{account.card_exp_year}. Please give us another.",
        occasion=f"{account.card_id}:{account.card_stops_on}",
    )
