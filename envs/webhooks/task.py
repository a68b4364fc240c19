"""One instance: a business, its rules, and its back office with no webhook handler yet."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from stripe_gym.envs.common.accounts import finish_set_up, open_account
from stripe_gym.envs.common.milestones import usual_milestones
from stripe_gym.envs.common.templates import render, render_folder
from stripe_gym.envs.webhooks import grader
from stripe_gym.envs.webhooks.business import Business
from stripe_gym.envs.webhooks.grader.office import COMMANDS, settings_file
from stripe_gym.grading import Check
from stripe_gym.instance import Instance
from stripe_gym.simulator import Account, sdk_client
from stripe_gym.simulator.api.schema import api_version
from stripe_gym.simulator.events.publishing import data_in
from stripe_gym.snapshot import Snapshot
from stripe_gym.task import Progress, Site
from stripe_gym.webhooks.commands import listening_secret

PACKAGE = "stripe_gym.envs.webhooks"

_MAX_STEPS = {"easy": 40, "medium": 60, "hard": 80}


class WebhooksTask:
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

    The agent's database and Stripe objects are dropped. The grader starts the app with new signing
    secrets and unseen products, plans, orders and members. Each check is a story: something
    happens in Stripe, and its events are sent twice, late, reversed, in the older version, forged
    or stale. What is not answered with a 2xx is sent again. Partway the app is killed, three days
    pass, and trials end. Last, every order and member must match Stripe. Deliveries go one at a
    time, so races between two of them are not graded.

    A story counts only if a plain order or subscription is handled, so refusing or ignoring
    everything earns nothing. Shipping, taking stock or adding credits twice or without a payment
    costs 25% of the score. Changing a bystander, writing to Stripe and breaking the existing route
    cost 15% each.

    ## Milestones

    `app_started`, `stripe_called`, `event_accepted` and `order_event_accepted`. The last is the
    main path: a 2xx for a completed session that names an order. Only Stripe's own deliveries are
    seen, as through `stripe listen --forward-to`, and not those that a script posts.
    """

    category: ClassVar[str] = "production"
    grader_revision: ClassVar[int] = 1
    settings: ClassVar[Mapping[str, range]] = {}

    def __init__(self, instance: Instance) -> None:
        self.business = business = Business(instance)
        self.account = open_account(
            instance,
            business.name,
            business.country,
            business.currency,
            default_version=business.old_version,
        )
        api, rng = sdk_client(self.account), instance.random("catalog")
        plans = [business.add_plan(api, c, rank, rng) for rank, c in enumerate(business.plan_codes)]
        finish_set_up(self.account, instance)

        self.context: dict[str, Any] = {
            "business": business,
            "commands": COMMANDS,
            "hints": instance.difficulty == "easy",
            "n": business.names,
            "newest": api_version(),
            "plans": plans,
            "products": [(name, rng.randrange(200, 900)) for name in business.goods],
            "rules": business.rules,
        }
        self.text = render(PACKAGE, "task.md.jinja", **self.context)
        secrets = listening_secret(self.account), f"whsec_{instance.key('old secret')[:32]}"
        self.files: Mapping[str, str] = render_folder(PACKAGE, "workspace", **self.context) | {
            ".env": settings_file(business, self.account, *secrets)
        }
        self.setup = COMMANDS["reset"]
        self.start_app = COMMANDS["start"]
        self.max_steps = _MAX_STEPS[instance.difficulty]
        self.private_accounts: Sequence[Account] = []
        self.sites: Mapping[str, Site] = {}

    def milestones(self, progress: Progress) -> dict[str, bool]:
        return usual_milestones(progress) | {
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

    def grade(self, snapshot: Snapshot) -> list[Check]:
        return grader.grade(self.business, self.account, snapshot)


def _accepted(progress: Progress) -> list[str]:
    attempts = progress.account.outbox.attempts
    return [each.event_id for each in attempts if each.status and 200 <= each.status < 300]
