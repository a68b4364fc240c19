"""More days for a trial."""

from accounts.models import Account
from backoffice.auth import StaffCall, any_staff
from billing import lookup
from billing.exclusive import exclusive
from billing.models import TRIALING
from billing.serializers import subscription_json
from core.business import setting
from core.dates import add_days, days_between, today
from core.errors import Conflict
from core.http import Json, find
from core.rows import update


@any_staff
def extend_trial(call: StaffCall, account_id: int) -> Json:
    account = find(Account.objects, pk=account_id)
    days = call.body.integer("days")
    with exclusive(account):
        trial = lookup.live_subscription(account)
        if trial is None or trial.status != TRIALING or today() >= trial.period_end:
            raise Conflict("not_trialing", "The account is not on trial.")
        extended = days_between(*trial.period) - setting("trial_days")
        if extended + days > setting("trial_extension_days"):
            raise Conflict("too_long", "The trial cannot be extended so far.")
        end = add_days(trial.period_end, days)
        update(trial, period_end=end, anchor_day=end.day)
    return {"subscription": subscription_json(trial)}
