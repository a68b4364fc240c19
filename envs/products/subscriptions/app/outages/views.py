from datetime import date

from django.http import HttpResponse

from backoffice.auth import StaffCall, any_staff, finance_only
from core.dates import iso, today
from core.errors import Invalid
from core.fields import Fields
from core.http import Json, created, find
from outages import compensation
from outages.models import Outage
from web.guards import StaffVisit, staff_page


def _credits_json(credits: list[tuple[int, int]]) -> Json:
    return {
        "total": sum(amount for _, amount in credits),
        "credits": [{"account": account, "amount": amount} for account, amount in credits],
    }


def outage_json(outage: Outage) -> Json:
    return {
        "id": outage.pk,
        "ref": outage.ref,
        "day": iso(outage.day),
        "minutes": outage.minutes,
        "percent": outage.percent,
        "withdrawn": outage.withdrawn,
        **_credits_json([(each.account_id, each.amount) for each in outage.credits.all()]),
    }


def _read_extent(fields: Fields) -> tuple[date, int]:
    day = fields.day("day")
    if day > today():
        raise Invalid("`day` has not come yet.")
    return day, fields.integer("minutes", most=24 * 60)


@finance_only
def declare_outage(call: StaffCall) -> HttpResponse:
    outage = compensation.declare(call.body.text("ref"), *_read_extent(call.body))
    return created(outage_json(outage))


@finance_only
def preview_outage(call: StaffCall) -> Json:
    day, minutes = _read_extent(call.body)
    credits = [(account.pk, amount) for account, amount in compensation.owed(day, minutes)]
    return {"percent": compensation.percent_for(minutes), **_credits_json(credits)}


@any_staff
def list_outages(call: StaffCall) -> Json:
    outages = Outage.objects.prefetch_related("credits")
    return {"outages": [outage_json(outage) for outage in outages]}


@finance_only
def withdraw_outage(call: StaffCall, outage_id: int) -> Json:
    outage = find(Outage.objects, pk=outage_id)
    compensation.withdraw(outage)
    return outage_json(outage)


@staff_page
def outages_page(visit: StaffVisit) -> HttpResponse:
    outages = Outage.objects.prefetch_related("credits").reverse()
    return visit.render("outages/outages.html", outages=[outage_json(each) for each in outages])
