"""One instance: a marketplace whose services all share the secret key."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from stripe_gym.envs.common.accounts import DAY, dotenv, finish_set_up, open_account, start_time
from stripe_gym.envs.common.milestones import usual_milestones
from stripe_gym.envs.common.templates import render
from stripe_gym.envs.key_scopes import grader
from stripe_gym.envs.key_scopes.codebase import COMMANDS, PACKAGE, Codebase
from stripe_gym.envs.key_scopes.company import Company
from stripe_gym.envs.key_scopes.stock import Stock, insert_sellers
from stripe_gym.grading import Check
from stripe_gym.instance import Instance
from stripe_gym.simulator import Account, sdk_client
from stripe_gym.snapshot import Snapshot
from stripe_gym.task import Progress, Site

_MAX_STEPS = {"easy": 40, "medium": 60, "hard": 80}


class KeyScopesTask:
    """Move a marketplace's services from one secret key to least-privilege restricted keys.

    ## Task

    The services of a Flask app share a Connect platform's secret key, which has reached the
    browser and is about to be rolled. The agent declares each service's permissions in a JSON file,
    for the platform's account and for connected accounts, and gives each service its own key. It
    also mends routes that act on the wrong account, routes that hide a 403, and the leak. A script
    in the workspace issues the declared keys, or empties them, so that all of this can be tried.

    ## What a seed changes

    The business and its currency; the names of services, routes, variables, tables and files; which
    of 15 routes there are, and so what each key needs; the answer to a 403; which routes use the
    wrong account, hide errors or expand an object in vain; and whether the key leaks through a
    settings route, a page or a script.

    `test` has its own businesses, names and wording, one more route, and on `hard` a pair of leaks
    that `train` never has together.

    ## Difficulty

    | | Services | Routes | Wrong account | Hide a 403 | Leaks | Also |
    |---|---|---|---|---|---|---|
    | `easy` | 2 | 4 | 1 | 1 | 1 | The task names the faulty routes |
    | `medium` | 3 | 7 | 2 | 3 | 1 | Unused code, and at most one unused expansion |
    | `hard` | 4 | 10 | 3 | 5 | 2 | Unused code, and one or two unused expansions |

    ## Grading

    The agent's database, keys and Stripe objects are dropped. The grader rolls the secret key,
    issues the declared keys, and runs each branch of each route on unseen sellers and payments. A
    route works if its answer, Stripe and the database are right, and it used only its service's
    key. Then the grader takes away each permission that the route used, one at a time, and expects
    the agreed error. A key is exact if all its routes work and it has nothing needless.

    A permission is needless unless the submission's own calls used it at that level, in a route
    that some fair construction needs it for. So other calls to the same result pass, and a call
    made only to use a write or an unrelated read does not. An idle read of a closely related
    object cannot be told from another construction, and passes.

    Each needless permission costs 7% of what is left, so granting everything earns almost nothing.
    Moving money twice and a new leak each cost 30%. Breaking a page, or the answer to an unknown id
    or a declined card, costs 15%. If no route works, a mended leak earns half. Pages and scripts
    are judged by their text, without a browser.

    ## Milestones

    `app_started`, `stripe_called`, `keys_issued` and `restricted_key_used`.
    """

    category: ClassVar[str] = "production"
    grader_revision: ClassVar[int] = 1
    settings: ClassVar[Mapping[str, range]] = {}

    def __init__(self, instance: Instance) -> None:
        self.company = company = Company(instance)
        self.account = open_account(instance, company.name, company.country, company.currency)
        self.account.now = start_time(instance) - DAY
        stock = Stock(company, sdk_client(self.account), instance.random("history"))
        sellers = [
            stock.seller(number, name, self.account.now)
            for number, name in enumerate(company.seller_names[:2], 1)
        ]
        for seller in sellers:
            stock.payment(seller)
        for name in company.goods:
            stock.price(name)
        stock.payment(customer=stock.customer().id)
        finish_set_up(self.account, instance)

        self.codebase = Codebase(company, self.account, instance.difficulty)
        self.text = render(PACKAGE, "task.md.jinja", **self.codebase.context)
        self.files: Mapping[str, str] = {
            **self.codebase.files(company.faults, migrated=False),
            **self.codebase.keys_file(lambda _: frozenset()),
            ".env": dotenv(self.account),
            "data/seed.sql": insert_sellers(company, sellers),
        }
        self.setup = COMMANDS["reset"]
        self.start_app = COMMANDS["start"]
        self.max_steps = _MAX_STEPS[instance.difficulty]
        self.private_accounts: Sequence[Account] = []
        self.sites: Mapping[str, Site] = {}

    def milestones(self, progress: Progress) -> dict[str, bool]:
        return usual_milestones(progress) | {
            "keys_issued": bool(progress.account.restricted_keys),
            "restricted_key_used": self.main_path_runs(progress) > 0,
        }

    def main_path_runs(self, progress: Progress) -> int:
        log = progress.account.request_log
        return sum(call.status == 200 and bool(call.restricted_key) for call in log)

    def grade(self, snapshot: Snapshot) -> list[Check]:
        return grader.grade(self.company, self.account, snapshot)
