"""What a random history does to the subscription. Each step says what the handbook makes of it."""

from dataclasses import replace

from stripe_gym.envs.products.subscriptions.history_books import require
from stripe_gym.envs.products.subscriptions.history_driver import Driver
from stripe_gym.envs.products.subscriptions.history_model import PLANS, Coupon
from stripe_gym.envs.products.subscriptions.scenarios.amounts import days
from stripe_gym.simulator.store import Json

_MOST_SEATS = 8  # Every plan allows these.


def subscribe(d: Driver) -> None:
    plan, seats = d.g.pick(PLANS), d.rng.randint(1, _MOST_SEATS)
    interval, is_trial = d.g.pick(("month", "month", "month", "year")), d.rng.random() < 0.25
    body: Json = {"plan": plan, "seats": seats, "interval": interval, "trial": is_trial}
    coupon = None
    if "coupons" in d.features and d.rng.random() < 0.35:
        body["coupon"], coupon = _new_coupon(d)
    terms = d.g.amounts.terms(plan, seats, interval)
    d.request(
        "POST /api/subscription",
        body,
        lambda: d.model.subscribe(terms, is_trial, coupon),
        has_key=True,
    )


def sign_contract(d: Driver) -> None:
    terms, amount = d.g.amounts.terms("business", 20, "year"), d.rng.randint(200_000, 900_000)
    body = {"plan": terms.plan, "seats": terms.seats, "amount": amount, "instalments": 12}
    route = f"POST {d.c.path}/contract"
    d.request(route, body, lambda: d.model.subscribe(terms, False, None, amount), has_key=True)


def change_seats(d: Driver) -> None:
    seats = d.rng.randint(1, _MOST_SEATS)

    def rule() -> None:
        sub = d.model.changeable()
        is_later = seats < sub.terms.seats and sub.status != "trialing"
        if not is_later:
            d.model.buy_more(sub, replace(sub, terms=replace(sub.terms, seats=seats)))
        sub.next_seats = seats if is_later else None

    added = seats - d.model.live.terms.seats if d.model.live else 0
    if added > 0 and d.rng.random() < 0.4:
        d.request("POST /v1/seats", {"add": added, "ref": f"ref-{len(d.story)}"}, rule)
    else:
        owner = d.g.pick(("/api/subscription", d.c.path))
        d.request(f"POST {owner}/seats", {"seats": seats}, rule)


def change_plan(d: Driver) -> None:
    plan = d.g.pick(PLANS)

    def rule() -> None:
        sub = d.model.changeable()
        step = PLANS.index(plan) - PLANS.index(sub.terms.plan)
        if step > 0:
            d.model.buy_more(sub, replace(sub, terms=d.g.amounts.upgraded(sub.terms, plan)))
        elif step < 0 and sub.status == "trialing":
            d.model.move_down(sub, plan)
        sub.next_plan = None if plan == sub.terms.plan else plan

    d.request("POST /api/subscription/plan", {"plan": plan}, rule)


def change_interval(d: Driver) -> None:
    interval, months = d.g.pick([("month", 1), ("year", 12)])

    def rule() -> None:
        sub = d.model.changeable()
        if sub.status == "trialing":
            d.model.set_months(sub, months)
        sub.next_months = months

    d.request("POST /api/subscription/interval", {"interval": interval}, rule)


def change_addon(d: Driver) -> None:
    code = d.g.pick(sorted(d.settings["addons"]))
    quantity = d.g.pick((0, 1, d.settings["addons"][code]["max"]))

    def rule() -> None:
        sub = d.model.changeable()
        held = sub.addons.get(code, 0)
        is_offered = code != "audit" or sub.terms.plan != "starter"
        require(is_offered or quantity <= held, "plan_too_low")
        if quantity < held and sub.status != "trialing":
            sub.next_addons[code] = quantity
        else:
            d.model.buy_more(sub, replace(sub, addons=sub.addons | {code: quantity}))
            sub.next_addons.pop(code, None)

    d.request(f"PUT /api/subscription/addons/{code}", {"quantity": quantity}, rule)


def _new_coupon(d: Driver) -> tuple[str, Coupon]:
    off = d.g.pick([{"percent": d.g.pick((15, 33, 100))}, {"amount": d.rng.randint(500, 6000)}])
    code, periods = f"CODE-{len(d.story)}", d.g.pick((1, 2, None))
    d.g.staff("POST /staff/api/coupons", {"code": code, "periods": periods, **off}, 201)
    return code, Coupon(off.get("percent", 0), off.get("amount", 0), periods)


def redeem_coupon(d: Driver) -> None:
    code, coupon = _new_coupon(d)

    def rule() -> None:
        sub = d.model.changeable()
        require(not sub.coupon, "coupon_active")
        sub.coupon = coupon

    d.request("POST /api/subscription/coupon", {"code": code}, rule)


def report_usage(d: Driver) -> None:
    plan = d.model.live.terms.plan if d.model.live else "team"
    units = d.rng.randint(1, 2 * d.g.amounts.allowance(plan))

    def rule() -> None:
        require(d.model.has_access, "no_access")
        assert d.model.live
        d.model.live.units += units

    d.request("POST /api/usage", {"id": f"use-{len(d.story)}", "units": units}, rule, has_key=True)


def pause(d: Driver) -> None:
    months, model = d.rng.randint(1, 2), d.model

    def set_pause() -> None:
        sub = model.changeable()
        is_rested = (sub.end - model.last_pause).days >= d.settings["pause_gap_days"]
        is_plain = sub.status == "active" and sub.terms.months == 1 and not sub.is_cancelling
        require(is_rested and is_plain, "not_eligible")
        sub.pause_months = months

    def unpause() -> None:
        sub = model.standard()
        require(model.today < sub.end, "renewal_due")
        sub.pause_months = 0
        if sub.status == "paused":
            sub.end, sub.billing_day, sub.is_cancelling = model.today, model.today.day, False
            model.renew(sub)

    if model.live and (model.live.status == "paused" or model.live.pause_months):
        d.request("POST /api/subscription/unpause", {}, unpause)
    else:
        d.request("POST /api/subscription/pause", {"months": months}, set_pause)


def extend_trial(d: Driver) -> None:
    count = d.rng.randint(1, 8)

    def rule() -> None:
        sub = d.model.live
        require(sub and sub.status == "trialing", "not_trialing")
        assert sub
        require(sub.extended + count <= d.settings["trial_extension_days"], "too_long")
        sub.extended, sub.end = sub.extended + count, sub.end + days(count)

    d.request(f"POST {d.c.path}/extend-trial", {"days": count}, rule)


def cancel_or_resume(d: Driver) -> None:
    cancels = not (d.model.live and d.model.live.is_cancelling)

    def rule() -> None:
        sub = d.model.standard()
        require(d.model.today < sub.end, "renewal_due")
        sub.is_cancelling = cancels

    d.request(f"POST /api/subscription/{'cancel' if cancels else 'resume'}", {}, rule)


def terminate(d: Driver) -> None:
    refund = d.rng.random() < 0.8
    d.request(f"POST {d.c.path}/terminate", {"refund": refund}, lambda: d.model.terminate(refund))


def claim_guarantee(d: Driver) -> None:
    d.request("POST /api/subscription/guarantee", {}, d.model.claim_guarantee)
