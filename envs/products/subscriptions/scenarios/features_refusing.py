"""Who may use each optional feature, and what it refuses."""

from stripe_gym.envs.products.subscriptions.scenarios.addons import addon_route
from stripe_gym.envs.products.subscriptions.scenarios.amounts import days, months_after
from stripe_gym.envs.products.subscriptions.scenarios.answers import lists, same, shows
from stripe_gym.envs.products.subscriptions.scenarios.client import Caller
from stripe_gym.envs.products.subscriptions.scenarios.coupons import make_coupon
from stripe_gym.envs.products.subscriptions.scenarios.grader import SubscriptionsGrader
from stripe_gym.envs.products.subscriptions.scenarios.partners import partner_entries, with_partner
from stripe_gym.envs.products.subscriptions.scenarios.routes import (
    CONTRACT,
    PAUSE,
    REDEEM,
    SUBSCRIBE,
    UNPAUSE,
)
from stripe_gym.envs.products.subscriptions.scenarios.services import cancel_route
from stripe_gym.envs.products.subscriptions.scenarios.topups import refund_route
from stripe_gym.grading import Scenarios
from stripe_gym.simulator.store import Json

SCENARIOS = Scenarios[SubscriptionsGrader]()


def _forbidden(g: SubscriptionsGrader, token: str, *requests: tuple[str, Json | None]) -> None:
    for route, body in requests:
        g.refuse(token, route, body, "forbidden")


def _invalid(g: SubscriptionsGrader, who: Caller, route: str, good: Json, *changes: Json) -> None:
    for change in changes:
        g.refuse(who, route, good | change, "invalid")


@SCENARIOS.add("add-ons keep to roles, limits and the rules of any change", when="addons")
def addons_are_refused(g: SubscriptionsGrader) -> None:
    c, storage, most = g.sign_up(), addon_route("storage"), g.settings["addons"]["storage"]["max"]
    g.refuse(c, storage, {"quantity": 1}, "no_subscription")
    body = g.order(c, "starter")
    _invalid(g, c, SUBSCRIBE, body, {"addons": {"gold": 1}}, {"addons": {"storage": most + 1}})
    g.refuse(c, SUBSCRIBE, body | {"addons": {"audit": 1}}, "plan_too_low")
    g.start(c, body)
    _invalid(g, c, storage, {}, {"quantity": most + 1}, {"quantity": -1}, {"quantity": True})
    g.refuse(c, addon_route("gold"), {"quantity": 1}, "not_found")
    _forbidden(g, g.add_member(c)["token"], (storage, {"quantity": 1}))
    g.go_to(c.renewal())
    g.refuse(c, storage, {"quantity": 1}, "renewal_due")


@SCENARIOS.add(
    "any member reports usage, within its limits, and only a payer sets the cap", when="usage"
)
def usage_is_refused(g: SubscriptionsGrader) -> None:
    c, good = g.on_trial(card=False), {"id": "a", "units": 10**9}
    member = g.add_member(c)["token"]
    _invalid(g, member, "POST /api/usage", good, {"units": 0}, {"units": 10**9 + 1}, {"id": 7})
    first = g.do(member, "POST /api/usage", good, 201)
    g.do(member, "POST /v1/usage", {"ref": "b", "thousands": 10**6})
    g.do(member, "POST /api/usage", good | {"id": "c"}, 201)
    _forbidden(g, member, ("PUT /api/usage/cap", {"amount": 0}))
    g.do(c, "PUT /api/usage/cap", {"amount": 900})
    shows("the usage", g.do(member, "/api/usage"), units=3 * 10**9, overage=0, cap=900)
    g.terminate(c)
    same("the repeat's answer", g.do(member, "POST /api/usage", good | {"id": " a "}, 201), first)
    g.refuse(c, "/api/usage", None, "no_subscription")


@SCENARIOS.add("only finance makes coupons, each well formed and with its own code", when="coupons")
def coupons_are_refused(g: SubscriptionsGrader) -> None:
    route, good = "POST /staff/api/coupons", {"code": "Summer-5", "percent": 5}
    bad: list[Json] = [{"code": "a b c"}, {"code": "ab"}, {"percent": 101}, {"amount": 100}]
    _invalid(g, g.staff_token, route, good, *bad, {"periods": 0}, {"expires_on": "2031-02-30"})
    made = g.staff(route, good, 201)
    shows("the coupon", made, code="SUMMER-5", amount=None, plans=None, redemptions=0, active=True)
    g.refuse(g.staff_token, route, good | {"code": "summer-5"}, "code_taken")
    support, delete = g.support(), "DELETE /staff/api/coupons/summer-5"
    _forbidden(g, support, (route, good | {"code": "OTHER"}), (delete, None))
    c = g.on_trial(card=False)
    _forbidden(g, g.add_member(c)["token"], (REDEEM, {"code": "SUMMER-5"}))
    g.staff(delete)
    g.refuse(c, REDEEM, {"code": "SUMMER-5"}, "coupon_invalid")
    lists("the coupons", g.do(support, "/staff/api/coupons")["coupons"], "active", False)


@SCENARIOS.add(
    "a coupon ends with its subscription, counts once for an account, and expires", when="coupons"
)
def coupons_are_not_carried_over(g: SubscriptionsGrader) -> None:
    code = make_coupon(g, percent=20)
    brief = make_coupon(g, percent=20, expires_on=g.today)
    c = g.on_trial(coupon=code)
    g.terminate(c)
    g.go_to(g.today + days(1))
    g.refuse(c, SUBSCRIBE, g.order(c) | {"coupon": code}, "coupon_used")
    g.start(c, g.order(c))
    g.subscription(c, coupon=None)
    g.refuse(c, REDEEM, {"code": brief}, "coupon_invalid")
    g.go_to(c.renewal())
    g.refuse(c, REDEEM, {"code": make_coupon(g, percent=20)}, "renewal_due")


@SCENARIOS.add("only finance handles contracts, and their seats only rise", when="contracts")
def contracts_are_refused(g: SubscriptionsGrader) -> None:
    c, staff = g.sign_up(card=False), g.staff_token
    start, seats, notice = (f"POST {c.path}/contract{end}" for end in ("", "/seats", "/notice"))
    g.refuse(staff, notice, None, "no_contract")
    _invalid(g, staff, start, CONTRACT, {"amount": 1199}, {"instalments": 3}, {"plan": "pro"})
    g.staff(start, CONTRACT, 201)
    _forbidden(g, g.support(), (start, CONTRACT), (seats, {"seats": 70}), (notice, None))
    _forbidden(g, g.add_member(c)["token"], ("/api/contract", None))
    g.refuse(staff, seats, {"seats": 59}, "invalid")
    shows("the answer", g.staff(seats, {"seats": 60}), invoice=None)
    g.refuse(staff, f"POST {c.path}/price", {"base": 100, "seat": 100}, "managed")
    g.go_to(months_after(g.today, 12))
    g.refuse(staff, seats, {"seats": 70}, "renewal_due")


@SCENARIOS.add("a pause is for a payer, and for an active monthly subscription", when="pauses")
def pauses_are_refused(g: SubscriptionsGrader) -> None:
    c, one = g.subscriber(), {"months": 1}
    _invalid(g, c, PAUSE, {}, {"months": 0}, {"months": g.settings["pause_max_months"] + 1})
    _forbidden(g, g.add_member(c)["token"], (PAUSE, one), (UNPAUSE, None))
    g.refuse(g.on_trial(card=False), PAUSE, one, "not_eligible")
    g.do(c, "POST /api/subscription/cancel")
    g.refuse(c, PAUSE, one, "not_eligible")
    g.do(c, "POST /api/subscription/resume")
    g.do(c, PAUSE, one)
    g.go_to(c.renewal())
    g.refuse(c, UNPAUSE, None, "renewal_due")
    g.refuse(c, PAUSE, {"months": 2}, "renewal_due")


@SCENARIOS.add("a top-up keeps to roles and limits, and its key to its account", when="topups")
def topups_are_refused(g: SubscriptionsGrader) -> None:
    c, other, route = g.sign_up(), g.sign_up(card=False), "POST /api/topups"
    least, most = g.settings["topup_minimum"], g.settings["topup_maximum"]
    _invalid(g, c, route, {}, {"amount": least - 1}, {"amount": most + 1}, {"amount": str(least)})
    g.owe(c, least)
    made = g.do(c, route, {"amount": least, "bonus": 900}, 201, "k")
    g.refuse(other, route, {"amount": least}, "no_card", key="k")
    g.save_card(other)
    g.owe(other, most)
    shows("the top-up", g.do(other, route, {"amount": most}, 201, "k"), amount=most)
    _forbidden(g, g.support(), (refund_route(made), None))
    lists("the top-ups", g.do(c, "/api/topups")["topups"], "amount bonus", (least, 0))


@SCENARIOS.add("an order keeps to roles and limits, and is delivered once", when="services")
def services_are_refused(g: SubscriptionsGrader) -> None:
    c, route = g.subscriber(), "POST /api/services"
    good = {"code": "training", "quantity": 1, "when": "next_invoice"}
    _invalid(g, c, route, good, {"quantity": 0}, {"quantity": 21}, {"when": "later"})
    g.refuse(g.on_trial(card=False), route, good, "not_active")
    made = g.do(c, route, good, 201, "k")
    _forbidden(g, g.add_member(c)["token"], (route, good), (cancel_route(made), None))
    deliver = f"POST /staff/api/services/{made['id']}/deliver"
    g.do(g.support(), deliver)
    g.refuse(g.staff_token, deliver, None, "not_open")
    g.refuse(c, cancel_route(made), None, "not_open")
    shows("the repeat", g.do(c, route, good, 201, "k"), id=made["id"], status="delivered")


@SCENARIOS.add("only finance declares an outage, and a short one credits nobody", when="outages")
def outages_are_refused(g: SubscriptionsGrader) -> None:
    route, least = "POST /staff/api/outages", g.settings["outage_tiers"][0][0]
    c, good = g.subscriber("business"), {"ref": "INC-1", "day": g.today, "minutes": least - 1}
    _invalid(g, g.staff_token, route, good, {"day": g.today + days(1)}, {"minutes": 1441})
    made = g.staff(route, good, 201)
    shows("the outage", made, percent=0, total=0, credits=[], withdrawn=False)
    support, long = g.support(), good | {"ref": "INC-2", "minutes": least}
    withdraw = f"{route}/{made['id']}/withdraw"
    _forbidden(g, support, (route, long), (f"{route}/preview", long), (withdraw, None))
    g.staff(f"{route}/preview", long)
    lists("the outages", g.do(support, "/staff/api/outages")["outages"], "ref", "INC-1")
    g.mailed(c, "outage_credit")


@SCENARIOS.add("only finance handles partners, and each sees its own statement", when="partners")
def partners_are_refused(g: SubscriptionsGrader) -> None:
    (partner, c), route = with_partner(g), "POST /staff/api/partners"
    good, path = {"name": "Ashby Advisers", "percent": 50}, f"/staff/api/partners/{partner['id']}"
    _invalid(g, g.staff_token, route, good, {"percent": 0}, {"percent": 51})
    other = g.staff(route, good, 201)
    changes = ((route, good), (f"PATCH {path}", {"percent": 9}), (f"POST {path}/payouts", None))
    _forbidden(g, g.support(), (path, None), *changes)
    g.refuse(other["token"], path, None, "unauthorized")
    g.refuse(c, "/partner/api/statement", None, "unauthorized")
    g.start(c, g.order(c))
    partner_entries(g, other)
