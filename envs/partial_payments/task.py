"""One instance: the SaaS as it is today, and the terms on which its first invoice is split."""

from collections import Counter

from stripe_gym.envs.common.accounts import finish_set_up
from stripe_gym.envs.partial_payments.grader import SCENARIOS, PartsGrader
from stripe_gym.envs.partial_payments.terms import Terms
from stripe_gym.envs.saas.app import Saas
from stripe_gym.envs.saas.task import SaasTask
from stripe_gym.grading import Grade
from stripe_gym.instance import Instance
from stripe_gym.simulator import sdk_client
from stripe_gym.snapshot import Snapshot
from stripe_gym.task import Progress


class PartialPaymentsTask(SaasTask):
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

    The agent's database and Stripe objects are then dropped, and the date moves to a 31st. A new
    customer in a browser signs up with a number of seats whose total does not divide. It is
    declined, pays, reloads the return page, picks another plan, forges the last return, and pays
    the last part with 3-D Secure. Events are sent again, and a second team opens the first one's
    return URL. The grader reads Stripe and the database after each step, and again a month later,
    when it cancels, returns once more and picks a plan anew. Webhooks are held until the browser
    is at rest.

    More teams then send the requests that those pages sent: with extra fields, with quotes, with
    another team's session and during 3-D Secure. One pays every part while its returns race each
    other and the webhook, and the app restarts. Events are forged, and Stripe's answers are lost.
    A plan's button is pressed twice at once. If Checkout offers a bank debit, one fails.
    Last, an old team's renewal fails.

    The subscription can be `incomplete` or have its invoice sent, and payments can be attached by
    the webhook or on return. A refusal earns its check only if real payments count. A Checkout or
    a renewal for the wrong amount is harm, and so are a second subscription, a part counted twice
    and a plan before all is paid. Changing an existing team and breaking the sign-up form each
    cost 30% of the score, and accepting a forged event or ignoring a cancellation costs 15%.

    ## Milestones

    `app_started`, `stripe_called` (a write), `subscription_created`, `part_paid` (in Checkout),
    `part_attached` and `invoice_paid` (by more than one part). Only the app's own calls count.
    """

    category = "full-stack"
    needs_simulator = "its grader pays in a browser"
    steps = (80, 120, 150)

    def __init__(self, instance: Instance) -> None:
        self.saas = saas = Saas(instance)
        self.terms = terms = Terms(instance, saas.business)
        fee_price = self._add_fee_and_coupon()
        finish_set_up(saas.account, instance)
        counts = set(terms.counts.values())
        count = max(counts) if len(counts) == 1 else None
        self.write_out(
            instance,
            count=count,
            fee_price=fee_price,
            rules=terms.rules,
            terms=terms,
            w=terms.words,
        )

    def milestones(self, progress: Progress) -> dict[str, bool]:
        sessions, parts = progress.app_objects("checkout.session"), _parts_attached(progress)
        split = [progress.account.require("invoice", each) for each in parts if parts[each] > 1]
        return super().milestones(progress) | {
            "subscription_created": progress.app_called("POST /v1/subscriptions") > 0,
            "part_paid": any(
                (s["mode"], s["payment_status"]) == ("payment", "paid") for s in sessions
            ),
            "part_attached": bool(parts),
            "invoice_paid": any(each["status"] == "paid" for each in split),
        }

    def main_path_runs(self, progress: Progress) -> int:
        return _parts_attached(progress).total()

    def grade(self, snapshot: Snapshot) -> Grade:
        return PartsGrader(self.saas, self.terms, snapshot).grade(SCENARIOS)

    def _add_fee_and_coupon(self) -> str | None:
        """Returns the id of the fee's price."""
        api, terms = sdk_client(self.saas.account).v1, self.terms
        currency = self.saas.business.currency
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


def _parts_attached(progress: Progress) -> Counter[str]:
    """By invoice."""
    payments = progress.app_objects("invoice_payment")
    return Counter(p["invoice"] for p in payments if p["status"] == "paid" and not p["is_default"])
