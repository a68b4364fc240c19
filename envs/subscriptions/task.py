"""One instance: a business, its plans, and the hidden customers who will buy them."""

from collections.abc import Mapping
from typing import ClassVar, NamedTuple

from stripe_gym.envs.common.accounts import account_as_left, finish_set_up
from stripe_gym.envs.common.app_task import AppTask
from stripe_gym.envs.subscriptions.business import Vendor
from stripe_gym.envs.subscriptions.cases import RULES, plan_cases, rule_cases
from stripe_gym.envs.subscriptions.grader import BillingGrader, scenarios
from stripe_gym.envs.subscriptions.journey import GRACE_HOURS, ROUNDING
from stripe_gym.envs.subscriptions.plans import HELD_OUT, KINDS, choose_kinds
from stripe_gym.envs.subscriptions.subscribers import Founders
from stripe_gym.grading import Grade, Stack
from stripe_gym.instance import Instance
from stripe_gym.snapshot import Snapshot
from stripe_gym.task import Progress

_STARTS_BILLING = "POST /v1/(subscriptions|subscription_schedules)"


class Level(NamedTuple):
    plans: int
    most_weight: int
    rules: int


LEVELS = {
    "easy": Level(plans=3, most_weight=2, rules=0),
    "medium": Level(plans=6, most_weight=3, rules=1),
    "hard": Level(plans=10, most_weight=3, rules=2),
}


class SubscriptionTask(AppTask):
    """Implement billing models that are given in prose, so that Stripe charges the right amounts.

    ## Task

    The workspace is a Flask service with a SQLite database. Its routes exist, and the billing
    behind them does not. The task describes each plan in a paragraph. The agent's Stripe objects
    and database are kept for grading.

    | Family | Kinds |
    |---|---|
    | At sign-up | plain, set-up fee, free trial, paid trial, introductory price, invitation codes |
    | Dates | discount with an anchor, instalments, a later start, cancel on a date |
    | Quantities | metered, an allowance with overage, graduated seats, volume seats |
    | Changes | upgrade with proration, downgrade at period end, seats settled at renewal, pause |
    | Leaving | a minimum term, cancel with a refund |
    | Previews | the cost of a change, the next bill |
    | Only in `test` | a fee after a trial, usage in blocks, a move from monthly to yearly |

    ## What a seed changes

    The business and its currency, which may be yen; the kinds of plan, with their names and terms;
    the names of routes, fields and the table; and which rules about signing up apply. `test` has
    its own businesses and wordings, and always one of its own kinds.

    ## Difficulty

    | | Plans | Rules about signing up | Help |
    |---|---|---|---|
    | `easy` | 3 of the simpler kinds | 0 | a hint for each plan, and a helper for the time |
    | `medium` | 6 | 1 | the helper |
    | `hard` | 10 | 2 | none |

    The rules cover a repeated sign-up, a declined card and an unknown plan.
    `gym.make(..., plans=N)` sets the number of plans; `train` has at most 22.

    ## Grading

    Each plan gets two or three new customers on test clocks, with unseen dates and quantities. One
    sends their sign-up and their last change twice at once, and again after a restart. One begins
    on the 29th, 30th or 31st. Where a refund has a fee, one cancels with less than the fee left.

    The grader advances each clock over several periods, and reads the charges and refunds 3 hours
    before and after each payment that is due, however they were arranged. A customer's check
    passes if every amount and answer is right and nothing is left owing. An amount that needs
    rounding may be 2 cents out. Previews are asked for after credit or an invoice item has been
    added behind the server's back. Routes are also tried with extra fields, quotes and a lost
    answer from Stripe.

    A plain plan weighs 1 and the others 2 or 3. A rule weighs 1, and counts only if its customer is
    then billed rightly. A declined card is tried on every plan that charges at sign-up. Changing an
    existing subscriber's billing halves the score.

    A charge or refund that is not due, or of another amount, is `wrong_money`. One that is missing
    or late, like a refused request, only fails its check. Signing up a card that did not pay, or
    putting a payment off because a request says so, is `unpaid_goods`.

    ## Milestones

    `app_started`, `stripe_called` and `billing_started` (a subscription or a schedule), then
    `clock_created` and `clock_advanced` for the test clock of a customer whom the server bills.
    """

    category: ClassVar[str] = "gym"
    runs_on_stripe = True
    settings: ClassVar[Mapping[str, range]] = {"plans": range(1, len(KINDS + HELD_OUT) + 1)}
    stack = Stack("python", "python app.py", reset="sqlite3 billing.db < schema.sql")
    steps = (30, 30, 30)  # And 12 for each plan.
    calls: ClassVar[Mapping[str, str]] = {"billing_started": _STARTS_BILLING}

    def __init__(self, instance: Instance) -> None:
        level, rng = LEVELS[instance.difficulty], instance.random("task")
        self.business = business = Vendor(instance, rng)
        count = instance.settings.get("plans", level.plans)
        kinds = choose_kinds(instance.split, count, level.most_weight, rng)
        names = rng.sample(business.words["plan_names"], len(kinds))
        self.plans = [kind(name, rng) for kind, name in zip(kinds, names, strict=True)]
        can_decline = any(plan.charges_at_sign_up for plan in self.plans)
        possible = [rule for rule in RULES if can_decline or rule != "declined card"]
        self.rules = rng.sample(possible, level.rules)

        # Young enough that no existing subscription renews during an episode.
        self.account = business.open_account(age_days=12)
        self.founders = Founders(self.account, instance.split, names[0], rng)
        finish_set_up(self.account, instance)
        today, hidden = self.account.now, instance.random("hidden customers")
        self.cases = [case for plan in self.plans for case in plan_cases(plan, today, hidden)]
        self.cases += rule_cases(self.plans, self.rules, business.plan_field, today, hidden)

        needed = {"subscribe", *(action for plan in self.plans for action in plan.actions)}
        self.write_out(
            instance,
            business=business,
            routes={name: path for name, path in business.routes.items() if name in needed},
            plans=self.plans,
            kinds={plan.kind for plan in self.plans},
            rules=self.rules,
            subscribers=self.founders.subscribers,
            difficulty=instance.difficulty,
            grace_hours=GRACE_HOURS,
            rounding=ROUNDING,
        )
        self.max_steps += 12 * len(self.plans)

    def milestones(self, progress: Progress) -> dict[str, bool]:
        made = progress.app_objects("subscription") + progress.app_objects("subscription_schedule")
        began = {each["test_clock"]: each["created"] for each in made if each["test_clock"]}
        clocks = filter(None, (progress.account.find("test_helpers.test_clock", c) for c in began))
        advanced = any(clock["frozen_time"] > began[clock["id"]] for clock in clocks)
        reached = {"clock_created": bool(began), "clock_advanced": advanced}
        return super().milestones(progress) | reached

    def main_path_runs(self, progress: Progress) -> int:
        return progress.app_called(_STARTS_BILLING)

    def grade(self, snapshot: Snapshot) -> Grade:
        grader = BillingGrader(snapshot, account_as_left(snapshot), self.files, self.stack)
        return grader.grade(scenarios(self.cases, self.business, self.founders))
