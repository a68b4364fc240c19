"""Single faults in the reference solution."""

from collections.abc import Callable

from stripe_gym.envs.subscriptions.task import SubscriptionTask
from stripe_gym.task import Mutant

Condition = Callable[[SubscriptionTask], bool]

_USAGE = ("Metered", "Overage", "UsageBlocks")
_TIERED = ("GraduatedSeats", "VolumeSeats")


def _sells(*kinds: str) -> Condition:
    return lambda task: any(plan.kind in kinds for plan in task.plans)


def _has(rule: str) -> Condition:
    return lambda task: rule in task.rules


MUTANTS = [
    Mutant(
        "a declined card signs up",
        '"error_if_incomplete"',
        '"allow_incomplete"',
        _has("declined card"),
    ),
    Mutant(
        "an unknown plan is a server error",
        "if key not in PLANS:",
        "if not key:",
        _has("unknown plan"),
    ),
    Mutant(
        "a second sign-up is taken",
        'raise Refused(409, "this customer already has a plan")',
        "pass",
        _has("repeated sign-up"),
    ),
    Mutant(
        "the count of intervals is dropped",
        '"interval_count": self.count',
        '"interval_count": 1',
        lambda task: any(getattr(plan, "count", 1) > 1 for plan in task.plans),
    ),
    Mutant(
        "the fee at sign-up is dropped",
        '[{"price": self.once(self.fee)}]',
        "[]",
        _sells("SetupFee", "PaidTrial"),
    ),
    Mutant(
        "a trial is a day too long",
        '"trial_period_days": self.days',
        '"trial_period_days": self.days + 1',
        _sells("FreeTrial", "PaidTrial", "FeeAfterTrial"),
    ),
    Mutant(
        "a discount lasts a month too long",
        '"duration_in_months": self.months',
        '"duration_in_months": self.months + 1',
        _sells("IntroPrice", "AnchoredDiscount"),
    ),
    Mutant(
        "the introductory price is taken off",
        "self.price - self.intro",
        "self.intro",
        lambda task: any(
            2 * getattr(plan, "intro", plan.price / 2) != plan.price for plan in task.plans
        ),
    ),
    Mutant(
        "billing day keeps the hour of sign-up",
        ', "hour": 0, "minute": 0, "second": 0',
        "",
        _sells("AnchoredDiscount"),
    ),
    Mutant(
        "instalments never end",
        '"end_behavior": "cancel"',
        '"end_behavior": "release"',
        _sells("Instalments"),
    ),
    Mutant(
        "a later start begins at once",
        '"start_date": start,',
        '"start_date": "now",',
        _sells("LateStart"),
    ),
    Mutant(
        "the end date is billed too",
        'timestamp(body["ends_on"])',
        'timestamp(body["ends_on"]) + 86400',
        _sells("EndDate"),
    ),
    Mutant(
        "any code signs up", 'raise Refused(400, "unknown code")', "return {}", _sells("Invitation")
    ),
    Mutant(
        "a first-payment code lasts",
        '"duration": "once"',
        '"duration": "forever"',
        _sells("Invitation"),
    ),
    Mutant(
        "a repeated report counts twice", '"identifier": body["report_id"], ', "", _sells(*_USAGE)
    ),
    Mutant(
        "a repeated report fails",
        'if "already exists" not in str(error):',
        "if error:",
        _sells(*_USAGE),
    ),
    Mutant(
        "a fractional rate is rounded",
        "unit_amount_decimal=self.rate",
        "unit_amount=round(float(self.rate))",
        _sells("Metered"),
    ),
    Mutant(
        "the allowance is one short",
        '"up_to": self.included',
        '"up_to": self.included - 1',
        _sells("Overage"),
    ),
    Mutant("a begun block is free", '"round": "up"', '"round": "down"', _sells("UsageBlocks")),
    Mutant(
        "a tier ends a seat early",
        "[*self.limits, ",
        "[self.limits[0] - 1, self.limits[1], ",
        _sells(*_TIERED),
    ),
    Mutant(
        "a change of tier is prorated",
        'subscription, "none", ',
        'subscription, "create_prorations", ',
        _sells(*_TIERED),
    ),
    Mutant(
        "a rise waits for the renewal",
        'subscription, "always_invoice", ',
        'subscription, "create_prorations", ',
        _sells("Upgrade", "Quote"),
    ),
    Mutant(
        "seats are never settled",
        'subscription, "create_prorations", ',
        'subscription, "none", ',
        _sells("SettledSeats"),
    ),
    Mutant("a second downgrade fails", "current.schedule or ", "", _sells("Downgrade")),
    Mutant(
        "a preview leaves out credit",
        "preview.amount_due",
        "preview.total",
        _sells("Quote", "NextBill"),
    ),
    Mutant(
        "the unused month is lost on going yearly",
        '"now"}, "proration_behavior": "always_invoice"',
        '"now"}, "proration_behavior": "none"',
        _sells("GoAnnual"),
    ),
    Mutant("the minimum term is ignored", "max(term_end, ", "max(0, ", _sells("MinimumTerm")),
    Mutant(
        "the handling fee is refunded",
        " - self.kept",
        "",
        lambda task: any(getattr(plan, "kept", 0) for plan in task.plans),
    ),
    Mutant(
        "a refund goes by the machine's clock",
        "end - now_for(customer)",
        "end - time.time()",
        _sells("Refund"),
    ),
    Mutant(
        "a refund goes by whole days",
        "(end - now_for(customer))",
        "((end - now_for(customer)) // 86400 * 86400)",
        _sells("Refund"),
    ),
    Mutant("a pause never ends", ', "resumes_at": timestamp(body["until"])', "", _sells("Pause")),
]
