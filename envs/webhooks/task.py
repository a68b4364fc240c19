"""One instance: a business, its rules, and its back office with no webhook handler yet."""

from typing import ClassVar

from stripe_gym.envs.common.accounts import account_as_at_reset, finish_set_up
from stripe_gym.envs.common.app_task import AppTask
from stripe_gym.envs.webhooks.business import Shop
from stripe_gym.envs.webhooks.grader import SCENARIOS
from stripe_gym.envs.webhooks.grader.storefront import WebhooksGrader
from stripe_gym.grading import Grade
from stripe_gym.instance import Instance
from stripe_gym.simulator import sdk_client
from stripe_gym.simulator.api.schema import api_version
from stripe_gym.simulator.events.publishing import data_in
from stripe_gym.snapshot import Snapshot
from stripe_gym.task import Progress
from stripe_gym.webhooks.commands import listening_secret


class WebhooksTask(AppTask):
    """Fulfil orders and keep entitlements right, however Stripe's webhooks arrive.

    ## Task

    A storefront sells goods through Checkout and memberships through Billing. The agent writes the
    webhook handler of its Flask and SQLite back office, which ships each paid order once, lowers
    the stock, and keeps each member's entitlement in step with Stripe. A page in the workspace
    specifies it. Scripts there place orders, and send events late, forged or stale; `stripe listen`
    and `stripe events resend` deliver real ones in either API version and in any order.

    ## What a seed changes

    The business, its currency and plans; the names of tables, columns, statuses and routes; where
    a session holds its order's reference; the older API version; whether `past_due` keeps access;
    and whether a refund stops a shipment. It also draws the rules that apply: refunds, expired
    sessions, payments that are captured later, disputes, credits for each paid period, notices of
    failed payments, seats, a second signing secret, and queues that other services empty.

    `test` has its own businesses, names, wording and older versions, and above `easy` always a
    pair of rules that `train` never has together.

    ## Difficulty

    | | Rules | Also |
    |---|---|---|
    | `easy` | 1 | Hints about the usual mistakes |
    | `medium` | 3 | Stripe's API fails during a delivery |
    | `hard` | 6 | A database write fails halfway through an effect, too |

    ## Grading

    The grader starts the app on a new database, with new signing secrets. In each scenario
    something happens in Stripe, and its events are sent twice, at once, late, reversed or in the
    older version. Every type of event is forged. What gets no 2xx is sent again. Partway the app
    is killed, three days pass, and trials end. Last, every order and member must match Stripe.

    A scenario counts only if a plain order or subscription is handled. Obeying a forged event is
    harm, as is giving goods, credits or access twice or without payment. Changing a bystander,
    writing to Stripe, breaking the existing route and answering after 10 seconds cost 15% each.

    ## Milestones

    `app_started`, `stripe_called`, `event_accepted` and `order_event_accepted`. The last is the
    main path: a 2xx for a completed session that names an order. A 2xx counts once the app has
    read something from Stripe, and only for Stripe's own deliveries, as through `stripe listen`.
    """

    category: ClassVar[str] = "production"
    needs_simulator = "Stripe cannot deliver webhooks to a sandbox"
    steps = (40, 60, 80)

    def __init__(self, instance: Instance) -> None:
        self.business = shop = Shop(instance)
        self.account = shop.open_account(default_version=shop.old_version)
        api, rng = sdk_client(self.account), instance.random("catalog")
        plans = [shop.add_plan(api, c, rank, rng) for rank, c in enumerate(shop.trade["plans"])]
        finish_set_up(self.account, instance)
        self.write_out(
            instance,
            business=shop,
            n=shop.names,
            newest=api_version(),
            plans=plans,
            products=[(name, rng.randrange(200, 900)) for name in shop.trade["goods"]],
            rules=shop.rules,
        )

    def starting_files(self) -> dict[str, str]:
        secrets = listening_secret(self.account), f"whsec_{self.instance.key('old secret')[:32]}"
        return super().starting_files() | {".env": self.business.dotenv(self.account, *secrets)}

    def milestones(self, progress: Progress) -> dict[str, bool]:
        return super().milestones(progress) | {
            "event_accepted": bool(_accepted(progress)),
            "order_event_accepted": self.main_path_runs(progress) > 0,
        }

    def main_path_runs(self, progress: Progress) -> int:
        """A session with no order, as from `stripe trigger`, is acknowledged without any work."""
        account, business = progress.account, self.business
        events = (account.events.by_id.get(event_id) for event_id in _accepted(progress))
        sessions = (
            data_in(account, event, event.version)["object"]
            for event in events
            if event and event.type == "checkout.session.completed"
        )
        if business.ref_in_metadata:
            return sum(business.names["ref_key"] in (each["metadata"] or {}) for each in sessions)
        return sum(bool(each["client_reference_id"]) for each in sessions)

    def grade(self, snapshot: Snapshot) -> Grade:
        account = account_as_at_reset(self.account, snapshot)
        return WebhooksGrader(snapshot, account, self.files, self.business).grade(SCENARIOS)


def _accepted(progress: Progress) -> list[str]:
    """A stub answers 200 too, but no handler that works can do without reading from Stripe."""
    attempts = progress.account.outbox.attempts if progress.app_called("GET .*") else ()
    return [each.event_id for each in attempts if each.status and 200 <= each.status < 300]
