"""Staff routes about one invoice."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.http import HttpResponse

from backoffice.auth import StaffCall, any_staff, finance_only
from billing import collection, credit_notes, payments, refunds
from billing.exclusive import exclusive
from billing.models import CreditNote, Invoice
from billing.serializers import credit_note_json, invoice_json
from core.http import Json, created, find


@contextmanager
def _locked(invoice_id: int) -> Iterator[Invoice]:
    account = find(Invoice.objects.select_related("account"), pk=invoice_id).account
    with exclusive(account):
        yield account.invoices.get(pk=invoice_id)


@any_staff
def show_invoice(call: StaffCall, invoice_id: int) -> Json:
    return invoice_json(find(Invoice.objects, pk=invoice_id))


@finance_only
def record_transfer(call: StaffCall, invoice_id: int) -> Json:
    with _locked(invoice_id) as invoice:
        collection.record_transfer(invoice)
    return invoice_json(invoice)


@finance_only
def void_invoice(call: StaffCall, invoice_id: int) -> Json:
    with _locked(invoice_id) as invoice:
        collection.void(invoice)
    return invoice_json(invoice)


@finance_only
def write_off(call: StaffCall, invoice_id: int) -> Json:
    with _locked(invoice_id) as invoice:
        collection.write_off(invoice)
    return invoice_json(invoice)


@any_staff
def issue_credit_note(call: StaffCall, invoice_id: int) -> HttpResponse:
    amount = call.body.integer("amount")
    reason = call.body.text("reason")
    to = call.body.choice("to", credit_notes.DESTINATIONS)
    call.check_may_give(amount)

    with _locked(invoice_id) as invoice:
        notes = CreditNote.objects.filter(invoice__account=invoice.account)
        note = notes.filter(request_key=call.key).first() if call.key else None
        if note is None:
            if invoice.is_payable and invoice.stripe_invoice:
                invoice = payments.follow(invoice.stripe_invoice)
            refunds.catch_up(invoice)
            note = credit_notes.issue(invoice, amount, reason, to, call.key)
        refunds.try_to_send(invoice.account)
    note.refresh_from_db()
    return created(credit_note_json(note))
