"""The customer's routes for subscriptions and invoices."""

from django.http import HttpResponse

from accounts.auth import MemberCall, payers
from billing import changes, collection, ending, forecast, guarantee, lookup, plans, subscribing
from billing.exclusive import exclusive
from billing.models import CreditNote
from billing.serializers import credit_note_json, invoice_json, outcome_json, subscription_json
from core.http import Json, created, find


@payers
def show_subscription(call: MemberCall) -> Json:
    return {"subscription": subscription_json(lookup.latest_subscription(call.account))}


@payers
def subscribe(call: MemberCall) -> HttpResponse:
    with exclusive(call.account):
        subscription, invoice = subscribing.subscribe(call.account, call.body, call.key)
        return created(outcome_json(subscription, invoice))


@payers
def show_upcoming(call: MemberCall) -> Json:
    return {"upcoming": forecast.upcoming(lookup.live_subscription(call.account))}


@payers
def change_seats(call: MemberCall) -> Json:
    seats = call.body.integer("seats")
    with exclusive(call.account):
        subscription = lookup.require_live(call.account)
        return outcome_json(subscription, changes.set_seats(subscription, seats))


@payers
def change_plan(call: MemberCall) -> Json:
    plan = call.body.choice("plan", plans.ON_SALE)
    with exclusive(call.account):
        subscription = lookup.require_live(call.account)
        return outcome_json(subscription, changes.set_plan(subscription, plan))


@payers
def change_interval(call: MemberCall) -> Json:
    interval = call.body.choice("interval", plans.INTERVALS)
    with exclusive(call.account):
        subscription = lookup.require_live(call.account)
        changes.set_interval(subscription, interval)
        return outcome_json(subscription)


@payers
def cancel(call: MemberCall) -> Json:
    with exclusive(call.account):
        subscription = lookup.require_live(call.account)
        ending.set_cancelling(subscription, True)
        return outcome_json(subscription)


@payers
def resume(call: MemberCall) -> Json:
    with exclusive(call.account):
        subscription = lookup.require_live(call.account)
        ending.set_cancelling(subscription, False)
        return outcome_json(subscription)


@payers
def claim_guarantee(call: MemberCall) -> Json:
    with exclusive(call.account):
        subscription = lookup.require_live(call.account)
        guarantee.claim(subscription)
        return outcome_json(subscription)


@payers
def list_invoices(call: MemberCall) -> Json:
    invoices = call.account.invoices.prefetch_related("lines", "credit_notes")
    return {"invoices": [invoice_json(invoice) for invoice in invoices]}


@payers
def show_invoice(call: MemberCall, invoice_id: int) -> Json:
    return invoice_json(find(call.account.invoices, pk=invoice_id))


@payers
def pay_invoice(call: MemberCall, invoice_id: int) -> Json:
    with exclusive(call.account):
        invoice = find(call.account.invoices, pk=invoice_id)
        collection.pay_now(invoice)
    return invoice_json(invoice)


@payers
def list_credit_notes(call: MemberCall) -> Json:
    notes = CreditNote.objects.filter(invoice__account=call.account)
    return {"credit_notes": [credit_note_json(note) for note in notes]}
