from django.http import HttpResponse

from accounts.auth import MemberCall, payers
from accounts.models import Account
from backoffice.auth import StaffCall, finance_only
from billing import plans
from billing.exclusive import exclusive
from billing.models import LIVE_STATUSES, Invoice
from billing.serializers import outcome_json
from contracts import agreements
from contracts.models import Contract
from core.dates import iso
from core.errors import Invalid
from core.fields import Fields
from core.http import Json, created, find
from web.guards import StaffVisit, finance_page

INSTALMENTS = (1, 2, 4, 12)


def contract_json(contract: Contract) -> Json:
    return {
        "id": contract.pk,
        "amount": contract.amount,
        "instalments": contract.instalments,
        "po_number": contract.po_number or None,
        "term_start": iso(contract.term_start),
        "term_end": iso(contract.term_end),
        "ends_on": iso(contract.ends_on),
    }


def _answer(contract: Contract, invoice: Invoice | None = None) -> Json:
    return {"contract": contract_json(contract)} | outcome_json(contract.subscription, invoice)


def _read_terms(fields: Fields) -> agreements.Terms:
    instalments = fields.integer("instalments")
    if instalments not in INSTALMENTS:
        raise Invalid("`instalments` must be 1, 2, 4 or 12.")
    return agreements.Terms(
        plan=fields.choice("plan", plans.ON_SALE),
        seats=fields.integer("seats"),
        amount=fields.integer("amount", least=1200),
        instalments=instalments,
        po_number=fields.optional_text("po_number"),
    )


@finance_only
def sign_contract(call: StaffCall, account_id: int) -> HttpResponse:
    account = find(Account.objects, pk=account_id)
    terms = _read_terms(call.body)
    with exclusive(account):
        return created(_answer(*agreements.sign(account, terms, call.key)))


@finance_only
def add_contract_seats(call: StaffCall, account_id: int) -> Json:
    account = find(Account.objects, pk=account_id)
    seats = call.body.integer("seats")
    with exclusive(account):
        contract = agreements.require_contract(account)
        return _answer(contract, agreements.enlarge(contract, seats))


@finance_only
def give_notice(call: StaffCall, account_id: int) -> Json:
    account = find(Account.objects, pk=account_id)
    with exclusive(account):
        contract = agreements.require_contract(account)
        agreements.give_notice(contract)
        return _answer(contract)


@payers
def show_contract(call: MemberCall) -> Json:
    contract = agreements.live_contract(call.account)
    return {"contract": contract_json(contract) if contract else None}


@finance_page
def contracts_page(visit: StaffVisit) -> HttpResponse:
    contracts = Contract.objects.filter(subscription__status__in=LIVE_STATUSES)
    return visit.render(
        "contracts/contracts.html",
        contracts=contracts.select_related("subscription__account").order_by("term_end"),
    )
