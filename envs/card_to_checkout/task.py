"""One instance: a shop that takes cards with the Card Element, its catalog and its past orders."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar

from babel.numbers import get_currency_symbol

from stripe_gym.envs.card_to_checkout import records
from stripe_gym.envs.card_to_checkout.grader import SCENARIOS, ShopGrader
from stripe_gym.envs.card_to_checkout.shop import EVENTS, PLACES, Shop
from stripe_gym.envs.common.accounts import dotenv, finish_set_up
from stripe_gym.envs.common.app_task import AppTask
from stripe_gym.grading import Grade
from stripe_gym.grading.trial import PORT
from stripe_gym.instance import Instance
from stripe_gym.sandbox import offered
from stripe_gym.simulator.events.endpoints import add_endpoint
from stripe_gym.snapshot import Snapshot
from stripe_gym.task import Progress

# The shop's pages are Jinja too, so their own tags are written with square brackets.
_PAGE_TAGS = {"[[": "{{", "]]": "}}", "[%": "{%", "%]": "%}"}


class CardToCheckoutTask(AppTask):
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
    | `hard` | 9 | Also follows edits | A closed tab, a changed cart, the last unit |

    ## Grading

    The agent's database and Stripe objects are dropped, once its own purchase has been found in
    both. The grader adds over a hundred products and codes, changes the shipping prices, runs the
    script, and reads the catalog from Stripe. One customer then ships abroad with a code, is
    declined, passes 3-D Secure, reloads and fills a new cart. Another returns without paying, and
    then pays for a cart that is exactly at the threshold for free shipping. Webhooks come late
    and twice. Others forge events, ask for the first one's confirmation, add fields to requests,
    return together with their webhooks and after a restart, and compete for the last unit.
    On hard, a price changes while the shop runs. If Checkout offers a bank debit, one fails.

    A session at the wrong price, an order that was not paid for or is recorded twice, an order
    shown to someone who guessed, a forged event that is obeyed and a secret that is served are
    harm. A refusal earns its check only if a paid order was recorded. Changed past orders and a
    Checkout that is not embedded each cost 30% of the score, a broken front page 15%, a shop that
    can no longer take payment 50%, and one that takes money and records no order at all 85%.

    ## Milestones

    `app_started`, `stripe_called`, `code_created`, `session_created` and `purchase_paid`. Only
    calls of the shop and its script count, and not those that the old form makes.
    """

    category: ClassVar[str] = "full-stack"
    needs_simulator = "its grader pays on Stripe's hosted pages"
    steps = (70, 100, 130)
    calls: ClassVar[Mapping[str, str]] = {
        "stripe_called": r"\w+ /v1/(?!payment_intents).*",
        "code_created": "POST /v1/promotion_codes",
        "session_created": "POST /v1/checkout/sessions",
    }

    def __init__(self, instance: Instance) -> None:
        self.shop = shop = Shop(instance)
        self.account = shop.open_account(age_days=9, default_version=shop.api_version)
        self.account.profile = replace(self.account.profile, brand_color=shop.color)
        self.past = records.take_past_orders(shop, self.account, instance.random("history"))
        url = f"http://localhost:{PORT}{shop.names['webhook_path']}"
        self._secret: str = add_endpoint(self.account, url, EVENTS)["secret"]
        finish_set_up(self.account, instance)

        sdks = offered.versions("pip", "stripe")
        self.write_out(
            instance,
            commands=shop.stack,
            countries=json.dumps({code: PLACES[code].country_name for code in shop.countries}),
            features=shop.features,
            imports=self._imports,
            n=shop.names,
            new_sdk=sdks[-1],
            old_sdk=sdks[0],
            shop=shop,
            symbol=get_currency_symbol(shop.currency.upper(), "en"),
        )
        self.setup = f"{shop.stack.install} && {shop.stack.reset}"
        self.start_app, self.app_jobs = shop.stack.launch, [shop.names["sync_script"]]

    def starting_files(self) -> dict[str, str]:
        shop = self.shop
        rows = records.catalog_rows(shop, shop.products, shop.codes)
        rows[shop.names["methods"]] = [records.method_row(shop, each) for each in shop.methods]
        return self.render_folder("workspace") | {
            ".env": dotenv(self.account, STRIPE_WEBHOOK_SECRET=self._secret),
            "data/seed.sql": records.inserts(rows | self.past),
        }

    def path(self, usual: str) -> str:
        """Those under `code/` are the app itself."""
        n, is_package = self.shop.names, self.shop.is_package
        renamed = {
            "code/checkout.py": f"code/{n['checkout_module']}.py",
            "code/app.py": "code/__init__.py" if is_package else "code/app.py",
            "scripts/sync.py": n["sync_script"],
        }
        return renamed.get(usual, usual).replace("code/", f"{n['package']}/" * is_package, 1)

    def render_folder(self, folder: str, /, **more: Any) -> dict[str, str]:
        files = super().render_folder(folder, **more)
        for ours, flasks in _PAGE_TAGS.items():
            files |= {p: text.replace(ours, flasks) for p, text in files.items() if ".html" in p}
        return files

    def milestones(self, progress: Progress) -> dict[str, bool]:
        return super().milestones(progress) | {"purchase_paid": self.main_path_runs(progress) > 0}

    def main_path_runs(self, progress: Progress) -> int:
        sessions = progress.app_objects("checkout.session")
        return sum(s["status"] == "complete" and s["payment_status"] != "unpaid" for s in sessions)

    def grade(self, snapshot: Snapshot) -> Grade:
        return ShopGrader(snapshot, self, self.shop, self.past, self._secret).grade(SCENARIOS)

    def _imports(self, *modules: str) -> str:
        if self.shop.is_package:
            return f"from {self.shop.names['package']} import {', '.join(sorted(modules))}"
        return "\n".join(f"import {module}" for module in sorted(modules))
