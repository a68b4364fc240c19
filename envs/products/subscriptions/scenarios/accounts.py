"""Accounts, members and who may do what."""

from stripe_gym.envs.products.subscriptions.scenarios.amounts import days
from stripe_gym.envs.products.subscriptions.scenarios.answers import shows
from stripe_gym.envs.products.subscriptions.scenarios.grader import (
    SubscriptionsGrader,
    note,
    notes_route,
)
from stripe_gym.grading import Scenarios
from stripe_gym.simulator.store import Json

SCENARIOS = Scenarios[SubscriptionsGrader]()


@SCENARIOS.add("changing an account keeps the fields that are left out, and ignores unknown ones")
def edits_keep_other_fields(g: SubscriptionsGrader) -> None:
    c = g.sign_up("FI", card=False, tax_id="FI12345678")
    found = g.do(c, "PATCH /api/account", {"name": "Wrenfield", "tax_exempt": True, "credit": 9000})
    shows("the account", found, name="Wrenfield", tax_id="FI12345678", tax_exempt=False, credit=0)
    found = g.do(c, "PATCH /api/account", {"tax_id": None, "country": "ch"})
    shows("the account", found, name="Wrenfield", tax_id=None, country="CH")


@SCENARIOS.add("plain members cannot spend money, and billing members cannot manage members")
def roles_limit_members(g: SubscriptionsGrader) -> None:
    c = g.subscriber()
    member, billing = g.add_member(c), g.add_member(c, "billing")
    g.refuse(member["token"], "POST /api/subscription/seats", {"seats": 9}, "forbidden")
    g.refuse(member["token"], "POST /v1/seats", {"add": 2, "ref": "a"}, "forbidden")
    g.refuse(member["token"], "/api/invoices", None, "forbidden")
    g.refuse(billing["token"], f"DELETE /api/members/{member['id']}", None, "forbidden")
    g.do(billing["token"], "/api/invoices")
    g.do(member["token"], "/api/entitlements")


@SCENARIOS.add("another account's invoices and members are not found")
def accounts_are_private(g: SubscriptionsGrader) -> None:
    c, stranger = g.subscriber(), g.sign_up(card=False)
    member = g.add_member(c)
    g.keep_out(stranger, f"/api/invoices/{c.invoice['id']}")
    g.keep_out(stranger, f"POST /api/invoices/{c.invoice['id']}/pay")
    g.keep_out(stranger, f"PATCH /api/members/{member['id']}", {"role": "billing"})
    g.keep_out(stranger, f"DELETE /api/members/{member['id']}")


@SCENARIOS.add("a removed member's token stops working, and the seat and the email are free again")
def removed_members_are_gone(g: SubscriptionsGrader) -> None:
    c = g.subscriber("starter")
    member = g.add_member(c)
    g.refuse(c, "POST /api/members", {"email": g.new_email(), "role": "member"}, "no_free_seat")
    g.do(c, f"DELETE /api/members/{member['id']}")
    for route in ("/api/entitlements", "/v1/license"):
        g.refuse(member["token"], route, None, "unauthorized")
    g.do(c, "POST /api/members", {"email": member["email"], "role": "member"}, 201)
    shows("the members", g.do(c, "/api/members"), seats_in_use=2)


@SCENARIOS.add("billing members take a seat only if the handbook says so")
def billing_members_and_seats(g: SubscriptionsGrader) -> None:
    c = g.subscriber("starter")
    billing = g.add_member(c, "billing")
    takes_seat = "billing_takes_seat" in g.company.rules
    shows("the members", g.do(c, "/api/members"), seats_in_use=1 + takes_seat)
    if takes_seat:
        body = {"email": g.new_email(), "role": "billing"}
        g.refuse(c, "POST /api/members", body, "no_free_seat")
    else:
        g.add_member(c)
        g.refuse(c, f"PATCH /api/members/{billing['id']}", {"role": "member"}, "no_free_seat")


@SCENARIOS.add("members never outgrow a lower number of seats that is scheduled")
def members_fit_scheduled_seats(g: SubscriptionsGrader) -> None:
    c = g.subscriber()
    g.add_member(c)
    g.refuse(c, "POST /api/subscription/seats", {"seats": 1}, "seats_in_use")
    g.do(c, "POST /api/subscription/seats", {"seats": 2})
    g.refuse(c, "POST /api/members", {"email": g.new_email(), "role": "member"}, "no_free_seat")


@SCENARIOS.add("a member who is refused buys no seat")
def refused_member_buys_no_seat(g: SubscriptionsGrader) -> None:
    c = g.subscriber("starter")
    member = g.add_member(c)
    body = {"email": member["email"], "role": "member", "buy_seat": True}
    g.refuse(c, "POST /api/members", body, "email_taken")
    g.subscription(c, seats=2)


@SCENARIOS.add("support can give no more than its limit, as credit or as a credit note")
def support_has_a_limit(g: SubscriptionsGrader) -> None:
    c, support, limit = g.subscriber(), g.support(), g.settings["support_limit"]
    g.refuse(
        support, f"POST {c.path}/credit", {"amount": limit + 1, "reason": "Sorry"}, "forbidden"
    )
    for to in ("credit", "original"):
        g.refuse(support, notes_route(c.invoice), note(limit + 1, to), "forbidden")
    g.do(support, f"POST {c.path}/credit", {"amount": limit, "reason": "Sorry"}, 201)
    g.do(support, notes_route(c.invoice), note(limit, "credit"), 201)
    g.credit_is(c, 2 * limit)


@SCENARIOS.add(
    "finance's routes are closed to support, and every staff route to those who have left"
)
def staff_roles_are_kept(g: SubscriptionsGrader) -> None:
    c = g.subscriber()
    support = g.staff("POST /staff/api/staff", {"name": "Desk", "role": "support"}, 201)
    routes: dict[str, Json | None] = {
        f"POST {c.path}/seats": {"seats": 9, "free": True},
        f"POST {c.path}/price": {"base": 0, "seat": 0},
        f"POST {c.path}/terminate": {"refund": False},
        f"POST {c.path}/tax-exempt": {"exempt": True},
        "/staff/api/exports/accounts.csv": None,
    }
    for route, body in routes.items():
        g.refuse(support["token"], route, body, "forbidden")
    g.refuse(c, c.path, None, "unauthorized")
    g.staff(f"DELETE /staff/api/staff/{support['id']}")
    g.refuse(support["token"], c.path, None, "unauthorized")


@SCENARIOS.add("a grant lasts through its last day, and gives no access by itself")
def grants_last_through_their_day(g: SubscriptionsGrader) -> None:
    c = g.subscriber("starter")
    until = g.today + days(g.rng.randint(2, 9))
    for feature, last in (("sso", until), ("projects", until), ("api", until + days(9))):
        grant = g.staff(f"POST {c.path}/grants", {"feature": feature, "until": last}, 201)
    g.staff(f"DELETE /staff/api/grants/{grant['id']}")
    g.go_to(until)
    g.entitled(c, features=["projects", "sso"])
    g.go_to(until + days(1))
    g.entitled(c, features=["projects"])
    g.staff(f"POST {c.path}/grants", {"feature": "api", "until": g.today}, 201)
    g.terminate(c)
    g.no_access(c)
