from django.db.models import Sum
from django.http import HttpResponse

from accounts.auth import MemberCall, any_member, payers
from billing import lookup
from billing.models import Subscription
from core.business import setting
from core.dates import iso
from core.errors import Invalid
from core.http import Json, created
from usage import metering, overage
from web.guards import Visit, payer_page


def _summary(subscription: Subscription) -> Json:
    units = overage.units_in_period(subscription)
    return {
        "units": units,
        "allowance": overage.allowance(subscription),
        "overage": overage.cost(subscription, units),
        "cap": metering.cap_of(subscription.account),
    }


@any_member
def report_usage(call: MemberCall) -> HttpResponse:
    ref = call.body.text("id")
    units = call.body.integer("units", most=metering.MOST_UNITS)
    report = metering.report(call.account, ref, units)
    return created({"id": report.ref, "units": report.units, "on": iso(report.on)})


@any_member
def show_usage(call: MemberCall) -> Json:
    return _summary(lookup.require_live(call.account))


@payers
def set_cap(call: MemberCall) -> Json:
    if "amount" not in call.body:
        raise Invalid("`amount` is required.")
    amount = call.body.optional_integer("amount", least=0)
    metering.set_cap(call.account, amount)
    return {"cap": amount}


@payer_page
def usage_page(visit: Visit) -> HttpResponse:
    subscription = lookup.live_subscription(visit.account)
    if subscription is None:
        return visit.render("usage/usage.html")
    reports = subscription.usage_reports.filter(on__gte=subscription.period_start)
    return visit.render(
        "usage/usage.html",
        subscription=subscription,
        summary=_summary(subscription),
        days=reports.values("on").annotate(sum=Sum("units")).order_by("-on"),
        block_size=setting("usage_block"),
        block_price=setting("usage_block_price"),
    )
