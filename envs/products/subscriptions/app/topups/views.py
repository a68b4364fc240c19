from django.db.models import QuerySet
from django.http import HttpResponse

from accounts import credit
from accounts.auth import MemberCall, payers
from accounts.models import Account
from backoffice.auth import StaffCall, finance_only
from billing.exclusive import exclusive
from core.business import setting
from core.dates import iso
from core.http import Json, created, find
from topups import buying, returns
from topups.models import TopUp
from web.guards import Visit, payer_page


def topup_json(topup: TopUp) -> Json:
    return {
        "id": topup.pk,
        "amount": topup.amount,
        "bonus": topup.bonus,
        "refunded": topup.refunded,
        "paid_on": iso(topup.paid_on),
    }


def _paid(account: Account) -> QuerySet[TopUp]:
    return account.topups.exclude(paid_on=None).prefetch_related("refunds")


@payers
def buy_topup(call: MemberCall) -> HttpResponse:
    amount = call.body.integer("amount", setting("topup_minimum"), setting("topup_maximum"))
    with exclusive(call.account):
        return created(topup_json(buying.buy(call.account, amount, call.key)))


@payers
def list_topups(call: MemberCall) -> Json:
    return {"topups": [topup_json(topup) for topup in _paid(call.account)]}


@finance_only
def refund_topup(call: StaffCall, topup_id: int) -> Json:
    topup = find(TopUp.objects.exclude(paid_on=None), pk=topup_id)
    with exclusive(topup.account):
        returns.refund_whole(topup)
    return topup_json(topup)


@payer_page
def topups_page(visit: Visit) -> HttpResponse:
    return visit.render(
        "topups/topups.html",
        balance=credit.balance(visit.account),
        topups=_paid(visit.account).reverse(),
        minimum=setting("topup_minimum"),
        bonuses=setting("topup_bonuses"),
    )
