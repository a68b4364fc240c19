from django.http import HttpResponse

from accounts.auth import MemberCall, payers
from billing import lookup
from billing.exclusive import exclusive
from billing.models import STANDARD
from billing.serializers import outcome_json
from core.business import setting
from core.http import Json
from pauses import asking, schedule
from web.guards import Visit, payer_page


@payers
def pause(call: MemberCall) -> Json:
    months = call.body.integer("months", most=setting("pause_max_months"))
    with exclusive(call.account):
        subscription = lookup.require_live(call.account)
        asking.pause(subscription, months)
        return outcome_json(subscription)


@payers
def unpause(call: MemberCall) -> Json:
    with exclusive(call.account):
        subscription = lookup.require_live(call.account)
        asking.unpause(subscription)
        return outcome_json(subscription)


@payer_page
def pause_page(visit: Visit) -> HttpResponse:
    subscription = lookup.live_subscription(visit.account)
    if subscription is None or subscription.kind != STANDARD:
        return visit.render("pauses/pause.html", obstacle="You have nothing that can be paused.")
    return visit.render(
        "pauses/pause.html",
        subscription=subscription,
        pause=schedule.current(subscription),
        obstacle=asking.why_not(subscription),
        most=setting("pause_max_months"),
    )
