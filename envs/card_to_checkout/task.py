"""One instance: a shop that takes cards with the Card Element, its catalog and its past orders."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import ClassVar

from stripe_gym.envs.card_to_checkout import grader
from stripe_gym.envs.card_to_checkout.records import (
    catalog_rows,
    inserts,
    method_row,
    take_past_orders,
)
from stripe_gym.envs.card_to_checkout.shop import Shop
from stripe_gym.envs.card_to_checkout.sources import files_of, text_of
from stripe_gym.envs.common.accounts import dotenv, finish_set_up, open_account
from stripe_gym.envs.common.milestones import usual_milestones
from stripe_gym.grading import Check
from stripe_gym.grading.trial import PORT
from stripe_gym.instance import Instance
from stripe_gym.simulator import Account
from stripe_gym.simulator.events.endpoints import add_endpoint
from stripe_gym.snapshot import Snapshot
from stripe_gym.task import Progress, Site

_EVENTS = ("checkout.session.completed", "payment_intent.succeeded")


class CardToCheckoutTask:
    """Move a Flask shop from the Card Element to embedded Checkout, and lose no feature.

    ## Task

    A working Flask and SQLite shop has a cart, discount codes and shipping methods, and takes
    cards with the Card Element, on an old SDK and API version. The agent writes a script that
    copies the products and codes to Stripe, replaces the payment form with embedded Checkout,
    records an order only once it is paid, and buys something in the browser. It may upgrade or
    not, and may record orders from the return page, from a webhook or from both.

    ## What a seed changes

    The business, its currency (yen too), catalog, codes and countries; the API version; flat
    modules or a package with an app factory; a cart in the cookie or in the database; and the
    names of files, tables, columns, routes and buttons. It also draws the features to be kept:

    - For codes: a minimum spend, a last day, a limit on uses, and codes for one product.
    - For the price: free shipping from a threshold, shipping by weight, and tax.
    - For the form: a phone number, a note, terms to accept, and a statement suffix.
    - After paying: stock, and a confirmation email.

    `test` has its own businesses, names, people and opening, and above `easy` always a pair of
    features that `train` never has together.

    ## Difficulty

    | | Features | The script | Also |
    |---|---|---|---|
    | `easy` | 1 | Runs once | Hints, and a schema that refuses a second order for a payment |
    | `medium` | 4 | Runs again after additions | |
    | `hard` | 9 | Also follows new prices and withdrawals | A closed tab, a cart that changes |

    ## Grading

    The agent's database and Stripe objects are dropped, once its own purchase has been found in
    both. The grader adds unseen products, codes and shipping prices, runs the script, and reads
    the catalog from Stripe. One customer then ships abroad with a code, is declined, passes
    3-D Secure and reloads. Another opens the return URL with an unpaid session and a made-up one,
    sends an unsigned webhook, tries the old route, and pays for a cart that is exactly at the
    threshold for free shipping. Webhooks come twice, and only after the return page has answered,
    so that nothing races. The cardholder is not the parcel's recipient.

    A refusal earns its check only if a paid order was recorded. An order that nobody paid for,
    changed past orders and a Checkout that is not embedded each cost 30% of the score, a broken
    front page 15%, a shop that can no longer take payment 50%, and one that takes money and
    records no order at all 85%.

    ## Milestones

    `app_started`, `stripe_called`, `code_created`, `session_created` and `purchase_paid`.
    """

    category: ClassVar[str] = "full-stack"
    grader_revision: ClassVar[int] = 1
    settings: ClassVar[Mapping[str, range]] = {}

    def __init__(self, instance: Instance) -> None:
        self.shop = shop = Shop(instance)
        self.account = open_account(
            instance,
            shop.name,
            shop.country,
            shop.currency,
            age_days=9,
            default_version=shop.api_version,
        )
        self.account.profile = replace(self.account.profile, brand_color=shop.color)
        self.past = take_past_orders(shop, self.account, instance.random("history"))
        url = f"http://localhost:{PORT}{shop.names['webhook_path']}"
        endpoint = add_endpoint(self.account, url, _EVENTS)
        finish_set_up(self.account, instance)

        rows = catalog_rows(shop, shop.products, shop.codes)
        rows[shop.names["methods"]] = [method_row(shop, method) for method in shop.methods]
        self.text = text_of(shop, "task.md.jinja")
        self.files: Mapping[str, str] = files_of(shop, "workspace") | {
            ".env": dotenv(self.account, STRIPE_WEBHOOK_SECRET=endpoint["secret"]),
            "data/seed.sql": inserts(rows | self.past),
        }
        self.setup = f"{shop.commands['install']} && {shop.commands['reset']}"
        self.start_app = f"{shop.commands['install']} && {shop.commands['start']}"
        self.max_steps = shop.level.max_steps
        self.private_accounts: Sequence[Account] = []
        self.sites: Mapping[str, Site] = {}

    def milestones(self, progress: Progress) -> dict[str, bool]:
        reached = usual_milestones(
            progress,
            code_created="POST /v1/promotion_codes",
            session_created="POST /v1/checkout/sessions",
        )
        sessions = progress.account.all("checkout.session")
        return reached | {"purchase_paid": any(each["status"] == "complete" for each in sessions)}

    def main_path_runs(self, progress: Progress) -> int:
        sessions = progress.account.all("checkout.session")
        return sum(each["status"] == "complete" for each in sessions)

    def grade(self, snapshot: Snapshot) -> list[Check]:
        return grader.grade(self.shop, self.account, self.past, self.files[".env"], snapshot)
