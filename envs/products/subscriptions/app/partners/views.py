from django.http import HttpRequest, HttpResponse

from accounts.models import Account
from backoffice.auth import StaffCall, finance_only
from core.business import setting
from core.dates import iso
from core.errors import Unauthorized
from core.http import Json, bearer_token, created, find
from core.rows import update
from core.tokens import digest, new_token
from partners import commission
from partners.models import Entry, Partner
from web.guards import StaffVisit, finance_page

MOST_PERCENT = 50


def partner_json(partner: Partner) -> Json:
    return {
        "id": partner.pk,
        "name": partner.name,
        "percent": partner.percent,
        "balance": commission.balance(partner),
    }


def entry_json(entry: Entry) -> Json:
    return {
        "type": entry.type,
        "amount": entry.amount,
        "account": entry.invoice.account_id if entry.invoice else None,
        "invoice": entry.invoice_id,
        "on": iso(entry.on),
    }


def statement_json(partner: Partner) -> Json:
    return {
        "partner": partner_json(partner),
        "entries": [entry_json(entry) for entry in partner.entries.select_related("invoice")],
    }


@finance_only
def create_partner(call: StaffCall) -> HttpResponse:
    token = new_token("ptn")
    partner = Partner.objects.create(
        name=call.body.text("name"),
        percent=call.body.integer("percent", most=MOST_PERCENT),
        token_hash=digest(token),
    )
    return created(partner_json(partner) | {"token": token})


@finance_only
def change_partner(call: StaffCall, partner_id: int) -> Json:
    partner = find(Partner.objects, pk=partner_id)
    update(partner, percent=call.body.integer("percent", most=MOST_PERCENT))
    return partner_json(partner)


@finance_only
def assign_partner(call: StaffCall, account_id: int) -> Json:
    account = find(Account.objects, pk=account_id)
    partner = find(Partner.objects, pk=call.body.integer("partner"))
    assignment = commission.assign(account, partner)
    return {
        "partner": partner.pk,
        "since": iso(assignment.since),
        "until": iso(assignment.until),
    }


@finance_only
def show_partner(call: StaffCall, partner_id: int) -> Json:
    return statement_json(find(Partner.objects, pk=partner_id))


@finance_only
def pay_partner(call: StaffCall, partner_id: int) -> HttpResponse:
    partner = find(Partner.objects, pk=partner_id)
    return created({"amount": commission.pay_out(partner, call.key)})


def own_statement(request: HttpRequest) -> Json:
    partner = Partner.objects.filter(token_hash=digest(bearer_token(request))).first()
    if partner is None:
        raise Unauthorized
    return statement_json(partner)


@finance_page
def partners_page(visit: StaffVisit) -> HttpResponse:
    return visit.render(
        "partners/partners.html",
        statements=[statement_json(partner) for partner in Partner.objects.all()],
        minimum=setting("partner_minimum_payout"),
    )
