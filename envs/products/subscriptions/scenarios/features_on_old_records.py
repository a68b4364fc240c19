"""Optional features, for customers whose records are older than they are."""

from datetime import date

from stripe_gym.envs.products.subscriptions.scenarios.addons import addon_route
from stripe_gym.envs.products.subscriptions.scenarios.amounts import (
    major,
    months_after,
    percent,
    rounded,
)
from stripe_gym.envs.products.subscriptions.scenarios.answers import lists, same, shows
from stripe_gym.envs.products.subscriptions.scenarios.client import Customer
from stripe_gym.envs.products.subscriptions.scenarios.coupons import make_coupon
from stripe_gym.envs.products.subscriptions.scenarios.grader import SubscriptionsGrader
from stripe_gym.envs.products.subscriptions.scenarios.old_records import old
from stripe_gym.envs.products.subscriptions.scenarios.outages import declare_outage
from stripe_gym.envs.products.subscriptions.scenarios.referrals import referrals_are
from stripe_gym.envs.products.subscriptions.scenarios.routes import CONTRACT, PAUSE, REDEEM
from stripe_gym.envs.products.subscriptions.scenarios.services import order_service
from stripe_gym.envs.products.subscriptions.scenarios.topups import refund_route, top_up
from stripe_gym.envs.products.subscriptions.scenarios.usage import report_usage
from stripe_gym.grading import Scenarios, expect, unless
from stripe_gym.simulator.payments import outside
from stripe_gym.simulator.store import Json

SCENARIOS = Scenarios[SubscriptionsGrader]()


def _row(g: SubscriptionsGrader, c: Customer) -> Json:
    found = [each for each in g.export("accounts.csv") if each["id"] == str(c.id)]
    same("the number of the account's exported rows", len(found), 1)
    return found[0]


@SCENARIOS.add(
    "an add-on costs 9 months for a year where that was promised, and no classic one has any",
    when="addons old_records",
)
def addons_keep_old_promises(g: SubscriptionsGrader) -> None:
    c = old(g, "nine_months")
    g.change(c, addon_route("storage"), {"quantity": 3}, g.amounts.with_addons(c.terms, storage=3))
    g.upcoming(c, subtotal=c.terms.price)
    g.refuse(g.facts["classic"]["token"], addon_route("storage"), {"quantity": 1}, "managed")


@SCENARIOS.add(
    "old plans, intervals and keys have their allowance, and a classic one has no overage",
    when="usage old_records",
)
def old_records_have_allowances(g: SubscriptionsGrader) -> None:
    team = g.amounts.allowance("team")
    for shape, allowance in (("pro", team), ("ledgerly_annual", 12 * team)):
        shows("the usage", g.do(g.facts[shape]["token"], "/api/usage"), allowance=allowance)
    early = g.facts["grandfathered"]
    g.do(early["api_key"], "POST /v1/usage", {"ref": "a", "thousands": 3})
    g.do(early["members"]["admin"]["token"], "PUT /api/usage/cap", {"amount": 700})
    shows("the usage", g.do(early["token"], "/api/usage"), units=3000, cap=700)
    c = old(g, "classic")
    g.do(c, "PUT /api/usage/cap", {"amount": 0})
    report_usage(g, c, 5_000_000)
    shows("the usage", g.do(c, "/api/usage"), units=5_000_000, overage=0)
    g.terminate(c)
    lists("the invoices", g.invoices(c), "id", c.invoice["id"])


@SCENARIOS.add(
    "a coupon comes off the prices that an older customer has, and no classic one takes it",
    when="coupons old_records",
)
def coupons_on_old_prices(g: SubscriptionsGrader) -> None:
    code, c = make_coupon(g, percent=30), old(g, "ledgerly_annual")
    g.refuse(g.facts["classic"]["token"], REDEEM, {"code": code}, "managed")
    g.do(g.facts["pro"]["token"], REDEEM, {"code": make_coupon(g, amount=500, plans=["team"])})
    g.do(c, REDEEM, {"code": code})
    discount = percent(c.terms.price, 30)
    g.upcoming(c, discount=discount, tax=g.amounts.tax(c.terms.price - discount, c.rate))
    shows("the export", _row(g, c), monthly_value=major(rounded(c.terms.price - discount, 12)))


@SCENARIOS.add(
    "an old subscription resumes on the day on which it started, and only a monthly one pauses",
    when="pauses old_records",
)
def old_subscriptions_pause(g: SubscriptionsGrader) -> None:
    facts = g.facts["month_end"]
    start = facts["period_end"]
    for months in (1, 2):
        resumes = months_after(date(start.year, 1, 31), start.month - 1 + months)
        done = g.do(facts["token"], PAUSE, {"months": months})["subscription"]
        shows("the subscription", done, pause={"starts_on": start, "resumes_on": resumes})
    g.refuse(g.facts["ledgerly_annual"]["token"], PAUSE, {"months": 1}, "not_eligible")
    g.refuse(g.facts["classic"]["token"], PAUSE, {"months": 1}, "managed")


@SCENARIOS.add(
    "a chargeback finds an old invoice that has no record of its payment",
    when="disputes old_records",
)
def old_payments_are_disputed(g: SubscriptionsGrader) -> None:
    c = old(g, "source_card")
    g.outside(outside.open_dispute, c.invoice["charge"])
    g.settle()
    listed = g.staff("/staff/api/disputes")["disputes"]
    lists("the disputes", listed, "account invoice", (c.id, c.invoice["id"]))
    g.no_access(c)
    g.invoice(c.invoice, creditable=0)
    g.terminate(c, refund=True)
    g.notes(c, "amount")


@SCENARIOS.add(
    "a card that is a source pays for a top-up, and an old write-off bars one",
    when="topups old_records",
)
def old_accounts_top_up(g: SubscriptionsGrader) -> None:
    c = old(g, "source_card")
    made = top_up(g, c)
    g.credit_is(c, g.facts["source_card"]["credit"] + made["amount"] + made["bonus"])
    barred = g.facts["written_off"]["token"]
    g.refuse(barred, "POST /api/topups", {"amount": 30_000}, "unpaid_invoices")


@SCENARIOS.add("refunding a top-up leaves the opening credit as it was", when="topups old_records")
def topups_leave_opening_credit(g: SubscriptionsGrader) -> None:
    c, opening = old(g, "cancelled"), g.facts["cancelled"]["credit"]
    made = top_up(g, c)
    g.owe_refund(g.last_charge(c), made["amount"])
    g.staff(refund_route(made))
    g.settle()
    g.credit_is(c, opening)


@SCENARIOS.add(
    "a classic customer buys a service at once, with tax, and never for the next invoice",
    when="services old_records",
)
def classic_customers_buy_services(g: SubscriptionsGrader) -> None:
    c = old(g, "classic")
    made = order_service(g, c, "now")
    later = {"code": "training", "quantity": 1, "when": "next_invoice"}
    g.refuse(c, "POST /api/services", later, "not_active")
    g.settle()
    lists("the invoices", g.invoices(c), "id", c.invoice["id"], made["invoice"])
    g.invoice({"id": made["invoice"]}, tax=g.amounts.tax(made["amount"], c.rate), status="paid")


@SCENARIOS.add(
    "an outage credits old and classic subscriptions by their own monthly value",
    when="outages old_records",
)
def outages_credit_old_records(g: SubscriptionsGrader) -> None:
    granted = [old(g, shape) for shape in ("nine_months", "ledgerly_annual", "classic_yearly")]
    for c in (*granted, old(g, "cancelled")):
        g.staff(f"POST {c.path}/grants", {"feature": "sla", "until": g.today}, 201)
    made = declare_outage(g)
    found = {each["account"]: each["amount"] for each in made["credits"]}
    for c in (*granted, old(g, "opening_credit")):
        wanted = percent(rounded(c.terms.price, 12), made["percent"])
        same("an account's outage credit", found.get(c.id), wanted)
    same("an ended account's outage credit", found.get(g.facts["cancelled"]["id"]), None)
    same("the order of the credits", list(found), sorted(found))


@SCENARIOS.add(
    "an older account has a referral code of its own, which works", when="referrals old_records"
)
def old_accounts_refer(g: SubscriptionsGrader) -> None:
    c, other = old(g, "pro"), old(g, "classic")
    codes = [g.do(each, "/api/referrals")["code"] for each in (c, other, c)]
    expect(unless(codes[0] == codes[2] != codes[1], f"the codes were {codes}"))
    new = g.sign_up(card=False, referral_code=f" {codes[0]} ")
    g.credit_is(new, g.settings["referral_welcome"])
    lists("the referrals", g.do(c, "/api/referrals")["referrals"], "name", new.name)
    referrals_are(g, other)


@SCENARIOS.add(
    "a contract starts as any subscription does for an older account, and uses its opening credit",
    when="contracts old_records",
)
def old_accounts_sign_contracts(g: SubscriptionsGrader) -> None:
    c = old(g, "cancelled")
    bill = g.amounts.bill(CONTRACT["amount"], c.rate, credit=g.facts["cancelled"]["credit"])
    done = g.staff(f"POST {c.path}/contract", CONTRACT, 201)
    shows("the instalment", done["invoice"], **bill._asdict())
    for shape, code in (("written_off", "unpaid_invoices"), ("classic", "already_subscribed")):
        g.refuse(g.staff_token, f"POST {old(g, shape).path}/contract", CONTRACT, code)
