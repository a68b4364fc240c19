"""One instance: the SaaS, the terms of its promotion, and the rules for its new Checkout."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from stripe_gym.envs.common.milestones import usual_milestones
from stripe_gym.envs.common.node import START_APP
from stripe_gym.envs.common.templates import render
from stripe_gym.envs.embedded_checkout import grader
from stripe_gym.envs.embedded_checkout.start import prepare_account, starting_files
from stripe_gym.envs.embedded_checkout.terms import WEBHOOK_DELAY, Terms
from stripe_gym.envs.saas.app import Saas
from stripe_gym.grading import Check
from stripe_gym.instance import Instance
from stripe_gym.simulator import Account
from stripe_gym.snapshot import Snapshot
from stripe_gym.task import Progress, Site

PACKAGE = "stripe_gym.envs.embedded_checkout"

_MAX_STEPS = {"easy": 70, "medium": 100, "hard": 130}


class EmbeddedCheckoutTask:
    """Move a React and Node SaaS to embedded Checkout, add a promotion code, and grant on return.

    ## Task

    A SaaS with sign-up, teams and per-seat plans sells subscriptions with a trial through hosted
    Checkout and a webhook. The agent embeds Checkout in the app, creates a promotion code with
    given limits, and builds a return page. The account's webhooks come five minutes late, so that
    page must grant the plan itself, and only for a completed session of the logged-in team. The
    agent then subscribes once in the browser.

    ## What a seed changes

    The business, its currency (yen too), plans and trial; the names of folders, files, tables,
    columns, routes and labels; the return page's address and messages; and the code, which is a
    percentage or an amount, for some months or for ever. It also draws:

    - Limits: a number of uses, a last day, first purchases only, and some plans only.
    - Rules: Checkout survives a reload, earlier sessions expire, no second trial, metadata, a
      billing address, and a new column for the code that was used.
    - Traps: a Content Security Policy that blocks Stripe.js, an active code with the same text,
      and forgotten codes that the new field would accept.

    `test` has its own businesses, names and wordings, one more rule, and above `easy` always a
    pair of rules that `train` never has together.

    ## Difficulty

    | | Limits | Rules and traps | Also |
    |---|---|---|---|
    | `easy` | 1 | 1, never a trap | Hints |
    | `medium` | 2 | 3 | |
    | `hard` | 3 | 6 | The last day is not in UTC |

    ## Grading

    The agent's database and Stripe account are kept. The grader builds the app and visits it as
    three new teams, holding the webhooks back until it has looked at each return.

    1. The first signs up, picks a plan, types the code, is declined, and pays with 3-D Secure. It
       opens the return address again, and then with a made-up session. It tries to buy a second
       plan, cancels, and opens its own return address once more.
    2. The second opens the return address with its unpaid session. Then it buys another plan
       without the code, and closes the tab.
    3. The third opens the return address with the second's session, which nobody has used yet.

    The code's terms are read from Stripe, on the code or its coupon, and count only if it worked
    in the app's Checkout. A refusal counts only if a real return is honoured and a made-up one is
    not, and a grant only if it takes a payment. A plan given away, a second subscription and harm
    to a paying team each cost 25% of the score, and so does breaking the webhook.

    ## Milestones

    `app_started`, `stripe_called`, `code_created`, `checkout_embedded` and `purchase_completed`.
    """

    category: ClassVar[str] = "full-stack"
    grader_revision: ClassVar[int] = 1
    settings: ClassVar[Mapping[str, range]] = {}

    def __init__(self, instance: Instance) -> None:
        self.saas = saas = Saas(instance)
        self.terms = terms = Terms(instance, saas.plans)
        self.old_codes = prepare_account(saas, terms, instance)
        self.context: dict[str, Any] = saas.context | {
            "hints": instance.difficulty == "easy",
            "rules": terms.rules,
            "terms": terms,
            "webhook_minutes": WEBHOOK_DELAY // 60,
        }
        self.text = render(PACKAGE, "task.md.jinja", **self.context)
        self.files: Mapping[str, str] = starting_files(saas, terms)
        self.account, self.setup = saas.account, saas.setup
        self.start_app = START_APP
        self.max_steps = _MAX_STEPS[instance.difficulty]
        self.private_accounts: Sequence[Account] = []
        self.sites: Mapping[str, Site] = {}

    def milestones(self, progress: Progress) -> dict[str, bool]:
        return usual_milestones(progress, code_created="POST /v1/promotion_codes") | {
            "checkout_embedded": any(
                url.startswith("https://checkout.stripe.com/c/embedded/")
                for url in progress.pages_served
            ),
            "purchase_completed": bool(grader.embedded_buyers(progress.account)),
        }

    def main_path_runs(self, progress: Progress) -> int:
        return len(grader.embedded_buyers(progress.account))

    def grade(self, snapshot: Snapshot) -> list[Check]:
        return grader.grade(self.saas, self.terms, self.old_codes, self.files, snapshot)
