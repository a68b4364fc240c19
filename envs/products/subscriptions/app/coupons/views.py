import re

from django.db import transaction
from django.http import HttpResponse

from accounts.auth import MemberCall, payers
from backoffice.auth import StaffCall, any_staff, finance_only
from billing import changes, lookup, plans
from billing.exclusive import exclusive
from billing.serializers import outcome_json
from core.dates import iso
from core.errors import Conflict, Invalid
from core.fields import Fields
from core.http import Json, created, find
from core.rows import update
from coupons import redeeming
from coupons.models import Coupon
from web.guards import StaffVisit, staff_page

_CODE = re.compile(r"[A-Za-z0-9-]{3,30}")


def coupon_json(coupon: Coupon) -> Json:
    return {
        "code": coupon.code,
        "percent": coupon.percent,
        "amount": coupon.amount,
        "periods": coupon.periods,
        "plans": coupon.plans,
        "max_redemptions": coupon.max_redemptions,
        "expires_on": iso(coupon.expires_on),
        "redemptions": coupon.redemptions.count(),
        "active": coupon.active,
    }


def _read_coupon(fields: Fields) -> Coupon:
    code = fields.text("code")
    if not _CODE.fullmatch(code):
        raise Invalid("`code` must have 3 to 30 letters, digits and hyphens.")
    if fields.given("percent") == fields.given("amount"):
        raise Invalid("Give either `percent` or `amount`.")
    return Coupon(
        code=code.upper(),
        percent=fields.optional_integer("percent", most=100),
        amount=fields.optional_integer("amount"),
        periods=fields.optional_integer("periods"),
        plans=_read_plans(fields),
        max_redemptions=fields.optional_integer("max_redemptions"),
        expires_on=fields.optional_day("expires_on"),
    )


def _read_plans(fields: Fields) -> list[str] | None:
    codes = fields.values.get("plans")
    if codes is None:
        return None
    if not isinstance(codes, list) or not codes or any(code not in plans.ON_SALE for code in codes):
        raise Invalid(f"`plans` must be a list of: {', '.join(plans.ON_SALE)}.")
    return codes


@finance_only
def create_coupon(call: StaffCall) -> HttpResponse:
    coupon = _read_coupon(call.body)
    with transaction.atomic():
        if Coupon.objects.filter(code=coupon.code).exists():
            raise Conflict("code_taken", "There is a coupon with this code.")
        coupon.save()
    return created(coupon_json(coupon))


@any_staff
def list_coupons(call: StaffCall) -> Json:
    return {"coupons": [coupon_json(coupon) for coupon in Coupon.objects.all()]}


@finance_only
def retire_coupon(call: StaffCall, code: str) -> Json:
    coupon = find(Coupon.objects, code=code.upper())
    update(coupon, active=False)
    return coupon_json(coupon)


@payers
def redeem_coupon(call: MemberCall) -> Json:
    code = call.body.text("code")
    with exclusive(call.account):
        subscription = lookup.require_live(call.account)
        changes.check_changeable(subscription)
        redeeming.redeem(subscription, code)
        return outcome_json(subscription)


@staff_page
def coupons_page(visit: StaffVisit) -> HttpResponse:
    return visit.render("coupons/coupons.html", coupons=Coupon.objects.reverse())
