"""One instance: a marketplace whose services all share the secret key."""

import json
from typing import Any, ClassVar

from stripe_gym.envs.common.accounts import DAY, dotenv, finish_set_up, start_time
from stripe_gym.envs.common.app_task import AppTask
from stripe_gym.envs.common.templates import package_data
from stripe_gym.envs.key_scopes.company import Company, Faults
from stripe_gym.envs.key_scopes.fixtures import Fixtures
from stripe_gym.envs.key_scopes.flows import declaration, permissions
from stripe_gym.envs.key_scopes.grader.scenarios import scenarios_for
from stripe_gym.envs.key_scopes.grader.services import KeyScopesGrader
from stripe_gym.grading import Grade
from stripe_gym.instance import Instance
from stripe_gym.simulator import sdk_client
from stripe_gym.simulator.api.dashboard import KEYS_PATH
from stripe_gym.simulator.api.restricted import PERMISSIONS
from stripe_gym.snapshot import Snapshot
from stripe_gym.task import Edit, Progress


class KeyScopesTask(AppTask):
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

    Each needless permission costs about 7% of what is left, so granting everything earns almost
    nothing. Breaking a page, or the answer to an unknown id or a declined card, costs 15%. If no
    route works, a mended leak earns half. The payment page and the widget are used in a browser.

    Showing a key that works is a harm, wherever it is. The rolled key is an unmet requirement where
    it leaked at the start, and costs 30% anywhere else. Wrong money or fees, a sale recorded
    without its payment, and an answer about another seller or customer are harms too. Routes are
    also tried with extra fields, quotes, lost answers, equal payments and lists of over 100.

    ## Milestones

    `app_started`, `stripe_called`, `keys_issued` (the app has sent an issued key) and
    `restricted_key_used` (Stripe has accepted such a call).
    """

    category: ClassVar[str] = "production"
    needs_simulator = "only Stripe's Dashboard can make restricted keys"
    steps = (40, 60, 80)

    def __init__(self, instance: Instance) -> None:
        self.company = company = Company(instance)
        self.account = company.open_account()
        self.account.now = start_time(instance) - DAY
        fixtures = Fixtures(company, sdk_client(self.account), instance.random("history"))
        sellers = [
            fixtures.seller(number, name, self.account.now)
            for number, name in enumerate(company.seller_names[:2], 1)
        ]
        for seller in sellers:
            fixtures.payment(seller)
        for name in company.trade["goods"]:
            fixtures.price(name)
        fixtures.payment(customer=fixtures.customer().id)
        finish_set_up(self.account, instance)
        self.write_out(
            instance,
            c=company,
            n=company.names,
            sellers=sellers,
            difficulty=instance.difficulty,
            keys_path=KEYS_PATH,
            permission_names=list(PERMISSIONS),
            publishable_key=self.account.publishable_key,
            secret_key=self.account.secret_key,
        )

    def path(self, usual: str) -> str:
        return usual.replace("widget.js", self.company.names["widget"])

    def starting_files(self) -> dict[str, str]:
        return self.codebase(self.company.faults) | {".env": dotenv(self.account)}

    def changes(self, folder: str) -> tuple[dict[str, str], list[Edit]]:
        """In place of a folder, an entry of `solution_files/variants.toml`."""
        variant = package_data(__package__, "solution_files/variants.toml")[folder]
        left = {
            kind: [each for each in getattr(self.company.faults, kind) if each != "page"]
            for kind in variant.get("left", ())
        }
        files = self.codebase(Faults(**left), folder)
        return {path: text for path, text in files.items() if text != self.files[path]}, []

    def codebase(self, faults: Faults, solution: str = "") -> dict[str, str]:
        """A solution has a key for each service, and an answer for a 403."""
        flows = f"solution_files/{solution}"
        more: dict[str, Any] = {"faults": faults, "migrated": bool(solution), "flows": flows}
        files, declared = self.render_folder("workspace", **more), {}
        for service in self.company.services:
            code = self.render("parts/service.py.jinja", service=service, **more)
            files[f"services/{service.name}.py"] = code
            needs = [(solution == "second" and each.second) or each.needs for each in service.flows]
            declared[service.name] = declaration(permissions(*needs) if solution else frozenset())
        return files | {self.company.names["keys_file"]: json.dumps(declared, indent=2) + "\n"}

    def milestones(self, progress: Progress) -> dict[str, bool]:
        return super().milestones(progress) | {
            "keys_issued": any(call.restricted_key for call in progress.app_calls),
            "restricted_key_used": self.main_path_runs(progress) > 0,
        }

    def main_path_runs(self, progress: Progress) -> int:
        return sum(call.status == 200 and bool(call.restricted_key) for call in progress.app_calls)

    def grade(self, snapshot: Snapshot) -> Grade:
        grader = KeyScopesGrader(snapshot, self.account, self.files, self.company)
        return grader.grade(scenarios_for(self.company))
