"""Staff routes about one account and its subscription."""

from dataclasses import asdict

from django.db import transaction
from django.http import HttpResponse

from accounts import credit
from accounts.models import Account
from accounts.serializers import account_json, member_json
from backoffice.auth import StaffCall, any_staff, finance_only
from billing import changes, ending, lookup
from billing.exclusive import exclusive
from billing.models import CreditNote
from billing.serializers import credit_note_json, invoice_json, outcome_json, subscription_json
from core.http import Json, created, find
from core.rows import update
from entitlements.access import entitlements_of


def search(text: str) -> list[Account]:
    wanted = text.casefold()
    return [
        account
        for account in Account.objects.all()
        if wanted in account.name.casefold() or wanted in account.billing_email.casefold()
    ]


@any_staff
def list_accounts(call: StaffCall) -> Json:
    accounts = search(call.query.optional_text("q"))
    return {"accounts": [account_json(account) for account in accounts]}


@any_staff
def show_account(call: StaffCall, account_id: int) -> Json:
    account = find(Account.objects, pk=account_id)
    invoices = account.invoices.prefetch_related("lines", "credit_notes")
    return {
        "account": account_json(account),
        "subscription": subscription_json(lookup.latest_subscription(account)),
        "entitlements": asdict(entitlements_of(account)),
        "invoices": [invoice_json(invoice) for invoice in invoices],
        "members": [member_json(member) for member in account.members.current()],
    }


@finance_only
def set_tax_exempt(call: StaffCall, account_id: int) -> Json:
    account = find(Account.objects, pk=account_id)
    update(account, tax_exempt=call.body.flag("exempt"))
    return account_json(account)


@any_staff
def give_credit(call: StaffCall, account_id: int) -> HttpResponse:
    account = find(Account.objects, pk=account_id)
    amount = call.body.integer("amount")
    reason = call.body.text("reason")
    call.check_may_give(amount)
    with transaction.atomic():
        is_repeat = call.key and account.credit_entries.filter(request_key=call.key).exists()
        if not is_repeat:
            credit.give(account, amount, reason, call.key)
        return created({"balance": credit.balance(account)})


@any_staff
def list_credit_notes(call: StaffCall, account_id: int) -> Json:
    account = find(Account.objects, pk=account_id)
    notes = CreditNote.objects.filter(invoice__account=account)
    return {"credit_notes": [credit_note_json(note) for note in notes]}


@any_staff
def change_seats(call: StaffCall, account_id: int) -> Json:
    account = find(Account.objects, pk=account_id)
    seats = call.body.integer("seats")
    free = call.body.optional_flag("free")
    if free:
        call.require_finance()
    with exclusive(account):
        subscription = lookup.require_live(account)
        return outcome_json(subscription, changes.set_seats(subscription, seats, free=free))


@finance_only
def reprice(call: StaffCall, account_id: int) -> Json:
    account = find(Account.objects, pk=account_id)
    base = call.body.integer("base", least=0)
    seat = call.body.integer("seat", least=0)
    with exclusive(account):
        subscription = lookup.require_live(account)
        changes.reprice(subscription, base, seat)
        return outcome_json(subscription)


@finance_only
def terminate(call: StaffCall, account_id: int) -> Json:
    account = find(Account.objects, pk=account_id)
    refund = call.body.flag("refund")
    with exclusive(account):
        subscription = lookup.require_live(account)
        ending.terminate(subscription, refund=refund)
        return outcome_json(subscription)
