"""One instance: a business's server on an old SDK, and the account that it works on."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from inspect import cleandoc
from typing import ClassVar, NamedTuple

from stripe_gym.envs.common.accounts import dotenv, finish_set_up, open_account, start_time
from stripe_gym.envs.common.milestones import usual_milestones
from stripe_gym.envs.sdk_upgrade.books import Books
from stripe_gym.envs.sdk_upgrade.business import BUSINESSES
from stripe_gym.envs.sdk_upgrade.cases import sample_cases
from stripe_gym.envs.sdk_upgrade.codebase import FILL_DATABASE, Codebase
from stripe_gym.envs.sdk_upgrade.grader import Grader
from stripe_gym.envs.sdk_upgrade.routes import choose_routes
from stripe_gym.envs.sdk_upgrade.stacks import NODE, PYTHON, Stack
from stripe_gym.grading import Check
from stripe_gym.instance import Instance
from stripe_gym.simulator import Account
from stripe_gym.snapshot import Snapshot, pack
from stripe_gym.task import Progress, Site

_AGE_DAYS = 25  # Under a month, so that nothing has renewed.
_WORDINGS = {"train": (0, 1), "test": (2,)}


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


class SdkUpgradeTask:
    """
    ## Task

    A billing server works on `stripe` {old_sdk} and API version 2022-08-01. The agent moves it to
    `stripe` {new_sdk} and 2026-12-16.endive, with every response and every effect in Stripe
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
    new SDK.

    Only the routes that the upgrade breaks earn credit, in equal shares: 40% for the usual state,
    then 30% over rare ones, such as a partial or out-of-band payment or several items, and 30% once
    all are right.
    Breaking one of the other routes costs a quarter of the score, changing the error for an unknown
    id a tenth, and changing objects in Stripe that the old server left alone a half.

    ## Milestones

    `app_started`, `stripe_called`, and `new_sdk_called` for a successful call from the new SDK.
    """

    category: ClassVar[str] = "backend"
    grader_revision: ClassVar[int] = 1
    settings: ClassVar[Mapping[str, range]] = {}
    stack: ClassVar[Stack]

    def __init_subclass__(cls) -> None:
        page = cleandoc(SdkUpgradeTask.__doc__ or "").format(**cls.stack._asdict())
        cls.__doc__ = f"{cls.__doc__}\n\n{page}"

    def __init__(self, instance: Instance) -> None:
        level, split = LEVELS[instance.difficulty], instance.split
        rng = instance.random("task")
        self._instance = instance
        self._business = business = rng.choice(BUSINESSES[split])
        routes = choose_routes(self.stack.language, split, level.broken_routes, level.always, rng)
        self.code = Codebase(instance, self.stack, business, routes)
        self._empty = open_account(
            instance, business.name, business.country, business.currency, age_days=_AGE_DAYS
        )
        self.account = self._empty.copy()
        books = Books(self.account, business, split, instance.random("samples"))
        self.samples = sample_cases(books, routes, rare=level.has_rare_samples)
        finish_set_up(self.account, instance)

        files = self.code.files(books, self.samples, level=level)
        self.files: Mapping[str, str] = files | {".env": dotenv(self.account)}
        self.setup = FILL_DATABASE
        self.start_app = f"{self.stack.install} && {self.stack.start}"
        self.private_accounts: Sequence[Account] = []
        self.sites: Mapping[str, Site] = {}
        self.max_steps = 40 + 10 * level.broken_routes
        wording = rng.choice(_WORDINGS[split])
        self.text = self.code.render("task.md.jinja", level=level, wording=wording)

    def milestones(self, progress: Progress) -> dict[str, bool]:
        return usual_milestones(progress) | {"new_sdk_called": self.main_path_runs(progress) > 0}

    def main_path_runs(self, progress: Progress) -> int:
        sdk = f"{self.stack.bindings}/{self.stack.new_sdk}"
        calls = progress.account.request_log
        return sum(call.status == 200 and sdk in call.user_agent for call in calls)

    def grade(self, snapshot: Snapshot) -> list[Check]:
        return self.grader.grade(snapshot.workspace)

    @cached_property
    def grader(self) -> Grader:
        instance = self._instance
        account = self._empty.copy(instance.key("unseen ids"))
        books = Books(account, self._business, instance.split, instance.random("unseen account"))
        return Grader(self.code, books, start_time(instance), pack(self.files))


class PythonUpgradeTask(SdkUpgradeTask):
    """Move a Flask server to a newer Stripe SDK and API version, with its responses unchanged."""

    stack = PYTHON


class NodeUpgradeTask(SdkUpgradeTask):
    """Move a Node server to a newer Stripe SDK and API version, with its responses unchanged."""

    stack = NODE
