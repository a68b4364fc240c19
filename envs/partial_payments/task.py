"""One instance: the SaaS as it is today, and the terms on which its first invoice is split."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from stripe_gym.envs.common.accounts import finish_set_up
from stripe_gym.envs.common.milestones import usual_milestones
from stripe_gym.envs.common.node import START_APP
from stripe_gym.envs.common.templates import render
from stripe_gym.envs.partial_payments import grader
from stripe_gym.envs.partial_payments.terms import Terms
from stripe_gym.envs.saas.app import Saas
from stripe_gym.grading import Check
from stripe_gym.instance import Instance
from stripe_gym.simulator import Account, sdk_client
from stripe_gym.snapshot import Snapshot
from stripe_gym.task import Progress, Site

PACKAGE = "stripe_gym.envs.partial_payments"

_MAX_STEPS = {"easy": 80, "medium": 120, "hard": 150}


class PartialPaymentsTask:
    """Replace a SaaS's free trial with a first invoice that is paid in several Checkouts.

    ## Task

    A React and Node app sells per-seat subscriptions with a trial, through hosted Checkout. The
    agent removes the trial, splits the subscription's first invoice into parts that add up to the
    cent, takes each in a Checkout of its own and attaches it to the invoice. The dashboard shows
    what is owed and leads to the next part. The team gets its plan only when all is paid, and
    later months are billed whole. The agent then pays one first invoice in the browser.

    ## What a seed changes

    The business, its currency (yen too) and its prices; the names of folders, files, tables,
    columns, routes and buttons; the number of parts; whether the first is a deposit, and how that
    is rounded; and which part takes the cents that do not divide. It also draws the rules that
    apply:

    - Amounts: a set-up fee, a coupon, and renewals that are sent rather than charged.
    - Customers who close the tab, keep an old Checkout open or change plan, and late webhooks.
    - Records: the name of each Checkout's line, metadata, and a table of the parts paid.

    `test` has its own businesses, names and wordings. Above `easy` it always has a pair of rules
    that `train` never has together, and at times a number of parts that depends on the plan.

    ## Difficulty

    | | Parts | Rules | Also |
    |---|---|---|---|
    | `easy` | 2 | 1 | A hint about the construction |
    | `medium` | 2 or 3 | 3 | |
    | `hard` | 3 | 6 | |

    ## Grading

    The agent's own purchase counts if a team in its database paid off an invoice in several
    Checkouts, and the grader's customer can do so too.

    The agent's database and Stripe objects are then dropped. A new customer in a browser signs up
    with a number of seats whose total does not divide. It is declined, pays, reloads the return
    page, picks another plan, forges the last return, and pays the last part with 3-D Secure.
    Events are sent again, and a second team opens the first one's return URL. The grader reads
    Stripe and the database after each step, and again a month later, when it cancels. Webhooks are
    held until the browser is at rest, so they never race a return page.

    The subscription can be `incomplete` or have its invoice sent, and payments can be attached by
    the webhook or on return. A refusal earns its check only if real payments count. Taking too
    much, giving a plan away, changing an existing team and breaking the sign-up form each cost 30%
    of the score, and accepting an unsigned event or ignoring a cancellation costs 15%.

    ## Milestones

    `app_started`, `stripe_called`, `subscription_created`, `part_paid` (in Checkout),
    `part_attached` and `invoice_paid` (by more than one part).
    """

    category: ClassVar[str] = "full-stack"
    grader_revision: ClassVar[int] = 1
    settings: ClassVar[Mapping[str, range]] = {}

    def __init__(self, instance: Instance) -> None:
        self.saas = saas = Saas(instance)
        self.terms = terms = Terms(instance, saas.business)
        self.account = saas.account
        fee_price = self._add_fee_and_coupon()
        finish_set_up(self.account, instance)

        counts = set(terms.counts.values())
        self.context: dict[str, Any] = saas.context | {
            "count": max(counts) if len(counts) == 1 else None,
            "fee_price": fee_price,
            "hints": instance.difficulty == "easy",
            "rules": terms.rules,
            "terms": terms,
            "w": terms.words,
        }
        self.text = render(PACKAGE, "task.md.jinja", **self.context)
        self.files: Mapping[str, str] = saas.files
        self.setup = saas.setup
        self.start_app = START_APP
        self.max_steps = _MAX_STEPS[instance.difficulty]
        self.private_accounts: Sequence[Account] = []
        self.sites: Mapping[str, Site] = {}

    def milestones(self, progress: Progress) -> dict[str, bool]:
        account = progress.account
        invoices = [
            account.require("invoice", each["invoice"])
            for each in account.all("invoice_payment")
            if each["status"] == "paid" and not each["is_default"]
        ]
        paid = [each["id"] for each in invoices if each["status"] == "paid"]
        return usual_milestones(progress, subscription_created="POST /v1/subscriptions") | {
            "part_paid": any(
                (each["mode"], each["payment_status"]) == ("payment", "paid")
                for each in account.all("checkout.session")
            ),
            "part_attached": bool(invoices),
            "invoice_paid": len(paid) > len(set(paid)),
        }

    def main_path_runs(self, progress: Progress) -> int:
        payments = progress.account.all("invoice_payment")
        return sum(each["status"] == "paid" and not each["is_default"] for each in payments)

    def grade(self, snapshot: Snapshot) -> list[Check]:
        return grader.grade(self.saas, self.terms, snapshot)

    def _add_fee_and_coupon(self) -> str | None:
        """Returns the id of the fee's price."""
        api, terms, currency = sdk_client(self.account).v1, self.terms, self.saas.business.currency
        if terms.amount_off:
            api.coupons.create(
                {
                    "id": terms.words["coupon"],
                    "amount_off": terms.amount_off,
                    "currency": currency,
                    "duration": "once",
                }
            )
        if not terms.setup_fee:
            return None
        return api.prices.create(
            {
                "currency": currency,
                "unit_amount": terms.setup_fee,
                "product_data": {"name": "Set-up fee"},
            }
        ).id
