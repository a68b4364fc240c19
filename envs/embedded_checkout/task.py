"""One instance: the SaaS, the terms of its promotion, and the rules for its new Checkout."""

from stripe_gym.envs.embedded_checkout.grader import SCENARIOS, EmbeddedGrader, embedded_buyers
from stripe_gym.envs.embedded_checkout.start import add_policy, prepare_account
from stripe_gym.envs.embedded_checkout.terms import WEBHOOK_DELAY, Terms
from stripe_gym.envs.saas.app import Saas
from stripe_gym.envs.saas.task import SaasTask
from stripe_gym.grading import Grade
from stripe_gym.instance import Instance
from stripe_gym.snapshot import Snapshot
from stripe_gym.task import Progress


class EmbeddedCheckoutTask(SaasTask):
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
       plan, cancels, and opens its own return address before and after it subscribes again.
    2. The second opens the return address with its unpaid session. Then it buys another plan
       without the code, and closes the tab.
    3. The third opens the return address with the second's session, which nobody has used yet.

    More teams then send the requests that those pages sent: with extra fields, with quotes, with
    another team's session, during 3-D Secure, two at once and after a restart. Events are forged,
    a return is opened while logged out, and renewals fail, with late events and a return after.

    The code's terms are read from Stripe, on the code or its coupon, and count only if it worked
    in the app's Checkout. A refusal counts only if a real return is honoured and a made-up one is
    not. A wrong price, number of seats or discount is harm, and so are a second subscription, a
    plan given away and a welcome to another team's purchase. Breaking the webhook, its signature
    check or a paying team each cost 25% of the score.

    ## Milestones

    `app_started`, `stripe_called` (a write by the app), `code_created` (the code exists, and the
    app's Checkout has a field for it), `checkout_embedded` and `purchase_completed`. Only
    Checkout Sessions that the app made count.
    """

    category = "full-stack"
    needs_simulator = "its grader pays through Stripe.js"
    steps = (70, 100, 130)

    def __init__(self, instance: Instance) -> None:
        self.saas = saas = Saas(instance)
        self.terms = terms = Terms(instance, saas.plans)
        self.old_codes = prepare_account(saas, terms, instance)
        if "csp" in terms.rules:
            add_policy(saas)
        self.write_out(
            instance, rules=terms.rules, terms=terms, webhook_minutes=WEBHOOK_DELAY // 60
        )

    def milestones(self, progress: Progress) -> dict[str, bool]:
        sessions = progress.app_objects("checkout.session")
        has_field = any(each["allow_promotion_codes"] for each in sessions)
        has_code = len(progress.account.ids("promotion_code")) > len(self.old_codes)
        frames = {f"https://checkout.stripe.com/c/embedded/{each['id']}" for each in sessions}
        return super().milestones(progress) | {
            "code_created": has_code and has_field,
            "checkout_embedded": not frames.isdisjoint(progress.pages_served),
            "purchase_completed": bool(embedded_buyers(sessions)),
        }

    def main_path_runs(self, progress: Progress) -> int:
        return len(embedded_buyers(progress.app_objects("checkout.session")))

    def grade(self, snapshot: Snapshot) -> Grade:
        return EmbeddedGrader(self.saas, self.terms, self.old_codes, snapshot).grade(SCENARIOS)
