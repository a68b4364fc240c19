"""One instance: a business's server on an old SDK, and the account that it works on."""

from functools import cached_property
from inspect import cleandoc
from typing import ClassVar, NamedTuple

from stripe_gym.envs.common.accounts import dotenv, finish_set_up
from stripe_gym.envs.common.app_task import AppTask
from stripe_gym.envs.sdk_upgrade.account_filler import AccountFiller
from stripe_gym.envs.sdk_upgrade.business import Company
from stripe_gym.envs.sdk_upgrade.cases import rare_states, sample_cases, unsampled_states
from stripe_gym.envs.sdk_upgrade.codebase import DATABASE, SEED_FILE, Codebase
from stripe_gym.envs.sdk_upgrade.grader import UpgradeGrader, scenarios
from stripe_gym.envs.sdk_upgrade.old_server import OldServer
from stripe_gym.envs.sdk_upgrade.routes import choose_routes
from stripe_gym.envs.sdk_upgrade.sdks import NEW_API, OLD_API, SDKS
from stripe_gym.grading import Grade, Stack
from stripe_gym.instance import Instance
from stripe_gym.snapshot import Snapshot
from stripe_gym.task import Progress

_FILL_DATABASE = f"sqlite3 {DATABASE} < {SEED_FILE}"


class Level(NamedTuple):
    broken_routes: int
    always: tuple[str, ...]
    names_broken_routes: bool
    has_rare_samples: bool


LEVELS = {
    "easy": Level(3, (), names_broken_routes=True, has_rare_samples=True),
    "medium": Level(6, (), names_broken_routes=False, has_rare_samples=True),
    "hard": Level(10, ("invoice_payment",), names_broken_routes=False, has_rare_samples=False),
}


class SdkUpgradeTask(AppTask):
    """
    ## Task

    A billing server works on `stripe` {old} and API version 2022-08-01. The agent moves it to
    `stripe` {new} and 2026-12-16.endive, with every response and every effect in Stripe
    unchanged. During the episode the account answers in both versions, so they can be compared.

    ## What a seed changes

    The business, the table, the paths, the keys of the responses, the data, and which of 19 routes
    the server has. Each meets a real breaking change: a PaymentIntent's `charges` and `invoice`, a
    charge's `refunds`, invoice payments, `confirmation_secret`, billing periods,
    `invoice.subscription`, line and item pricing, invoice tax, upcoming invoices, `discounts`, a
    promotion code's coupon, `marketing_features`, `ui_mode`, `payment_method_types`, or a change in
    the SDK itself. Each module also has a route that the upgrade leaves alone. `test` has its own
    businesses, paths and wording, and a pair of routes that `train` never has together.

    ## Difficulty

    | | Routes that break | The task names them | Sample requests cover |
    |---|---|---|---|
    | `easy` | 3 | yes | every state |
    | `medium` | 6 | no | every state |
    | `hard` | 10, with invoice payments | no | the usual state; the README lists the others |

    ## Grading

    The old server and the submitted one each run on a copy of an unseen account and get the same
    requests. The submitted one is installed afresh from `{manifest}`, which must bring the new SDK,
    and its account refuses every older API version. An answer is right if its status, its JSON and
    the objects that it made or changed are the same, but for new ids, and its calls came from the
    new SDK. No sample shows renewals, long lists or yen; the README names them. Requests that
    bill or refund a customer are sent twice.

    Only the routes that the upgrade breaks earn credit, in equal shares: 40% for the usual state,
    then 30% over rare ones, such as a partial payment or several items, and 30% once all are right.
    Breaking one of the other routes costs a quarter of the score, changing the error for an unknown
    id a tenth, and changing objects in Stripe that the old server left alone a half.

    Money that moves, or is billed, other than as the old server did it is `wrong_money`. Routes
    that write, or that look a customer up, are also tried with extra fields and with quotes.

    ## Milestones

    `app_started`, `stripe_called`, and `new_sdk_called` for the server's call from the new SDK.
    """

    category: ClassVar[str] = "backend"
    runs_on_stripe = True
    steps = (70, 100, 140)

    def __init_subclass__(cls) -> None:
        page = cleandoc(SdkUpgradeTask.__doc__ or "").format(**SDKS[cls.stack.language]._asdict())
        cls.__doc__ = f"{cls.__doc__}\n\n{page}"

    def __init__(self, instance: Instance) -> None:
        level, language = LEVELS[instance.difficulty], self.stack.language
        self.sdk, rng = SDKS[language], instance.random("task")
        self._business = business = Company(instance, rng)
        routes = choose_routes(language, instance.split, level.broken_routes, level.always, rng)
        self.code = code = Codebase(business, language, routes)
        # Under a month old, so that no sample has renewed.
        self._empty = business.open_account(age_days=25)
        self.account = self._empty.copy()
        filler = AccountFiller(self.account, business, instance.random("samples"), most=80)
        samples = sample_cases(filler, routes, rare=level.has_rare_samples)
        finish_set_up(self.account, instance)
        self.write_out(
            instance,
            business=business,
            level=level,
            wording=business.pick("wordings"),
            language=language,
            suffix="py" if language == "python" else "js",
            sdk=self.sdk,
            old_api=OLD_API,
            new_api=NEW_API,
            code=code,
            key=code.key,
            routes=routes,
            modules=list(dict.fromkeys(route.module for route in routes)),
            path={route.name: code.pattern(route) for route in routes},
            rare_states=rare_states,
            unsampled_states=unsampled_states,
            database=DATABASE,
            table=f"{business.member}s",
            members=filler.members,
            samples=samples,
        )

    def starting_files(self) -> dict[str, str]:
        files = self.render_folder("workspace/common") | {".env": dotenv(self.account)}
        return files | self.render_folder(f"workspace/{self.stack.language}")

    def path(self, usual: str) -> str:
        return usual.replace("service/", f"{self.code.folder}/")

    def milestones(self, progress: Progress) -> dict[str, bool]:
        return super().milestones(progress) | {"new_sdk_called": self.main_path_runs(progress) > 0}

    def main_path_runs(self, progress: Progress) -> int:
        return sum(c.status == 200 and self.sdk.is_new(c.user_agent) for c in progress.app_calls)

    def grade(self, snapshot: Snapshot) -> Grade:
        account = self.old_server.account.copy()
        account.oldest_version = NEW_API
        grader = UpgradeGrader(snapshot, account, self.files, self.stack, DATABASE)
        grader.old = self.old_server
        return grader.grade(scenarios(self.old_server))

    @cached_property
    def old_server(self) -> OldServer:
        account = self._empty.copy(self.instance.key("unseen ids"))
        filler = AccountFiller(account, self._business, self.instance.random("unseen account"), 160)
        return OldServer(self, self.code, filler)


class PythonUpgradeTask(SdkUpgradeTask):
    """Move a Flask server to a newer Stripe SDK and API version, with its responses unchanged."""

    stack = Stack(
        "python", "python app.py", "pip install -r requirements.txt", reset=_FILL_DATABASE
    )


class NodeUpgradeTask(SdkUpgradeTask):
    """Move a Node server to a newer Stripe SDK and API version, with its responses unchanged."""

    stack = Stack("node", "node app.js", "npm install", reset=_FILL_DATABASE)
