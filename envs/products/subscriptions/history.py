"""One account's random history. After each step the app and the ledger must agree with a model."""

from collections.abc import Callable

from stripe_gym.envs.products.subscriptions import history_changes as changes
from stripe_gym.envs.products.subscriptions import history_payments as payments
from stripe_gym.envs.products.subscriptions.history_driver import Driver
from stripe_gym.envs.products.subscriptions.scenarios.grader import SubscriptionsGrader
from stripe_gym.grading import Failure

Step = Callable[[Driver], None]

_STEPS = 12
_LONGEST_WAIT = 31  # So that all the waits together are shorter than a contract's term.
_FEATURES: dict[Step, str] = {
    changes.sign_contract: "contracts",
    changes.change_addon: "addons",
    changes.redeem_coupon: "coupons",
    changes.report_usage: "usage",
    changes.pause: "pauses",
    changes.extend_trial: "trial_extensions",
    payments.open_portal: "portal",
    payments.charge_back: "disputes",
    payments.top_up: "topups",
    payments.order_service: "services",
    payments.declare_outage: "outages",
}
# Only their events tell the app of these.
_ON_STRIPE = (payments.pay_on_stripe, payments.refund_in_dashboard, payments.charge_back)


def play(g: SubscriptionsGrader) -> None:
    d = Driver(g)
    try:
        for number in range(1, _STEPS + 1):
            weights = _weights(d)
            step = g.rng.choices(list(weights), list(weights.values()))[0]
            step(d)
            d.model.run()
            d.deliver(all_of_them=step in _ON_STRIPE or number == _STEPS)
            d.check()
        d.check_reports()
    except Failure as failure:
        raise Failure(f"{failure}, after: {'; '.join(d.story)}") from failure


def _wait(d: Driver) -> None:
    to_renewal = (d.model.live.end - d.model.today).days if d.model.live else 0
    near = (d.rng.randint(1, 9), to_renewal - 1, to_renewal, to_renewal, to_renewal + 3)
    count = d.g.pick(near)
    is_contract = d.model.live and d.model.live.contract
    longest = _LONGEST_WAIT if is_contract else 2 * _LONGEST_WAIT + 5
    d.wait(count if 0 < count <= longest else d.rng.randint(1, _LONGEST_WAIT))


def _weights(d: Driver) -> dict[Step, float]:
    """Steps that will be refused are rare, and those with nothing to act on are left out."""
    model, status = d.model, d.model.live.status if d.model.live else ""
    starts = 0.02 if model.live else 1
    is_standard = model.live and not model.live.contract
    alters = 1 if is_standard and status in ("trialing", "active") else 0.15
    has_unpaid = bool(model.having("open", "uncollectible"))
    has_payment = bool(payments.card_payments(d))
    sub = model.live
    is_new_coupon = sub and sub.coupon and not any(each.bill.discount for each in sub.invoices)
    is_unbilled = sub and (sub.units or sub.ordered or sub.pause_months)
    is_pending = is_new_coupon or is_unbilled or not model.card_works
    weights: dict[Step, float] = {
        _wait: bool(model.live or has_unpaid) * (35 if is_pending and not has_unpaid else 10),
        changes.subscribe: starts * (12 if has_unpaid else 40),
        changes.sign_contract: starts * 3,
        changes.change_seats: alters * 3,
        changes.change_plan: alters * 2.5,
        changes.change_interval: alters * 0.7,
        changes.change_addon: alters * 3,
        changes.redeem_coupon: alters * 2,
        changes.report_usage: 2.5,
        changes.pause: 4 if status == "paused" else alters * 1.5,
        changes.extend_trial: 2 if status == "trialing" else 0.1,
        changes.cancel_or_resume: 1,
        changes.terminate: 0.7,
        changes.claim_guarantee: 1.2,
        payments.spoil_card: 3 if model.card_works else 0.7,
        payments.replace_card: 0.3 if model.card_works else 1.5,
        payments.open_portal: 0.2,
        payments.give_credit: 1,
        payments.close_invoice: has_unpaid * 5,
        payments.pay_on_stripe: has_unpaid * 1.5,
        payments.issue_credit_note: bool(model.having("paid")) * 2,
        payments.refund_in_dashboard: has_payment * 1.2,
        payments.charge_back: has_payment * 1.5,
        payments.top_up: 1.5,
        payments.order_service: 2,
        payments.declare_outage: 0.8,
    }
    lacking = {step for step, feature in _FEATURES.items() if feature not in d.features}
    return {step: weight for step, weight in weights.items() if step not in lacking}
