"""One instance: a business, its plans, and the hidden customers who will buy them."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

from stripe_gym.envs.common.accounts import dotenv, finish_set_up, open_account
from stripe_gym.envs.common.milestones import times_called, usual_milestones
from stripe_gym.envs.common.templates import render, render_folder
from stripe_gym.envs.subscriptions import grader
from stripe_gym.envs.subscriptions.business import Business, plan_names
from stripe_gym.envs.subscriptions.cases import RULES, draw_cases
from stripe_gym.envs.subscriptions.journey import GRACE_HOURS, ROUNDING
from stripe_gym.envs.subscriptions.plans import HELD_OUT, KINDS, choose_kinds
from stripe_gym.envs.subscriptions.subscribers import add_subscribers
from stripe_gym.grading import Check
from stripe_gym.instance import Instance
from stripe_gym.simulator import Account
from stripe_gym.snapshot import Snapshot
from stripe_gym.task import Progress, Site


class Level(NamedTuple):
    plans: int
    most_weight: int
    rules: int


LEVELS = {
    "easy": Level(plans=3, most_weight=2, rules=0),
    "medium": Level(plans=6, most_weight=3, rules=1),
    "hard": Level(plans=10, most_weight=3, rules=2),
}


class SubscriptionTask:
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

    Each plan gets two new customers on test clocks, with unseen dates and quantities. The grader
    calls the server, advances the clock over several periods, and reads the customer's charges
    and refunds 3 hours before and after each payment that is due. It never looks at how they were
    arranged. A customer's check passes if every amount and answer is right, nothing else was
    charged, and nothing is left owing. An amount that needs rounding may be 2 cents out.

    No customer of a harder kind pays what a plain subscription would charge. Previews are asked
    for after credit or an invoice item has been added behind the server's back. A plain plan
    weighs 1 and the others 2 or 3. A rule weighs 1, and counts only if its customer is then billed
    rightly. Changing an existing subscriber's billing halves the score.

    ## Milestones

    `app_started`, `stripe_called`, `clock_created`, `billing_started` (a subscription or a
    schedule) and `clock_advanced`.
    """

    category: ClassVar[str] = "gym"
    grader_revision: ClassVar[int] = 1
    settings: ClassVar[Mapping[str, range]] = {"plans": range(1, len(KINDS + HELD_OUT) + 1)}

    def __init__(self, instance: Instance) -> None:
        level, rng = LEVELS[instance.difficulty], instance.random("task")
        self.business = business = Business.draw(instance.split, rng)
        count = instance.settings.get("plans", level.plans)
        kinds = choose_kinds(instance.split, count, level.most_weight, rng)
        names = plan_names(instance.split, len(kinds), rng)
        self.plans = [kind(name, rng) for kind, name in zip(kinds, names, strict=True)]
        can_decline = any(plan.charges_at_sign_up for plan in self.plans)
        possible = [rule for rule in RULES if can_decline or rule != "declined card"]
        self.rules = rng.sample(possible, level.rules)

        # Young enough that no existing subscription renews during an episode.
        self.account = open_account(
            instance, business.name, business.country, business.currency, age_days=12
        )
        self.subscribers = add_subscribers(self.account, instance.split, self.plans[0], rng)
        finish_set_up(self.account, instance)
        hidden = instance.random("hidden customers")
        self.cases = draw_cases(
            self.plans, self.rules, business.plan_field, self.account.now, hidden
        )

        needed = {"subscribe", *(action for plan in self.plans for action in plan.actions)}
        self.context: dict[str, Any] = {
            "business": business,
            "money": business.money,
            "routes": {name: path for name, path in business.routes.items() if name in needed},
            "plans": self.plans,
            "rules": self.rules,
            "subscribers": self.subscribers,
            "split": instance.split,
            "difficulty": instance.difficulty,
            "start": grader.START,
            "grace_hours": GRACE_HOURS,
            "rounding": ROUNDING,
        }
        self.text = render(__package__, "task.md.jinja", **self.context)
        self.files: Mapping[str, str] = {
            **render_folder(__package__, "workspace", **self.context),
            ".env": dotenv(self.account),
        }
        self.setup = "sqlite3 billing.db < schema.sql"
        self.start_app = grader.START
        self.max_steps = 30 + 12 * len(self.plans)
        self.private_accounts: Sequence[Account] = ()
        self.sites: Mapping[str, Site] = {}

    def milestones(self, progress: Progress) -> dict[str, bool]:
        return usual_milestones(
            progress,
            clock_created="POST /v1/test_helpers/test_clocks",
            billing_started="POST /v1/(subscriptions|subscription_schedules)",
            clock_advanced=r"POST /v1/test_helpers/test_clocks/\w+/advance",
        )

    def main_path_runs(self, progress: Progress) -> int:
        return times_called(progress, "POST /v1/(subscriptions|subscription_schedules)")

    def grade(self, snapshot: Snapshot) -> list[Check]:
        return grader.grade(snapshot, self.business, self.cases, self.account, self.subscribers)
