from dataclasses import asdict

from django.http import HttpResponse

from accounts.auth import MemberCall, any_member
from accounts.models import Account
from backoffice.auth import StaffCall, any_staff
from billing import plans
from core.dates import iso, today
from core.errors import Invalid
from core.http import Json, created, find
from entitlements.access import entitlements_of
from entitlements.models import Grant


@any_member
def show_entitlements(call: MemberCall) -> Json:
    return asdict(entitlements_of(call.account))


@any_staff
def grant_feature(call: StaffCall, account_id: int) -> HttpResponse:
    account = find(Account.objects, pk=account_id)
    feature = call.body.choice("feature", plans.all_features())
    until = call.body.day("until")
    if until < today():
        raise Invalid("`until` has passed.")
    grant = Grant.objects.create(
        account=account,
        feature=feature,
        until=until,
        granted_by=call.staff.name,
    )
    return created({"id": grant.pk, "feature": grant.feature, "until": iso(grant.until)})


@any_staff
def revoke_grant(call: StaffCall, grant_id: int) -> Json:
    find(Grant.objects, pk=grant_id).delete()
    return {}
