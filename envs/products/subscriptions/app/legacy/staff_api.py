from django.http import HttpResponse, JsonResponse

from accounts.models import Account
from backoffice.auth import StaffCall, finance_only
from billing import lookup
from billing.exclusive import exclusive
from billing.serializers import outcome_json
from core.errors import Conflict
from core.http import find
from legacy import classic, importer


@finance_only
def import_customers(call: StaffCall) -> HttpResponse:
    return JsonResponse(importer.run(call.body.text("csv", longest=900_000)))


@finance_only
def migrate_subscription(call: StaffCall, account_id: int) -> HttpResponse:
    account = find(Account.objects, pk=account_id)
    with exclusive(account):
        sub = lookup.live_subscription(account)
        if sub is None:
            raise Conflict("not_eligible", "The account has no subscription to migrate.")
        classic.migrate(sub)
        return JsonResponse(outcome_json(sub))
