"""One instance: a business's Java service on an old SDK, and the account that it works on."""

import json
from collections.abc import Collection
from functools import cache, cached_property
from pathlib import Path
from typing import ClassVar, NamedTuple

from stripe_gym.envs.common.accounts import dotenv, finish_set_up
from stripe_gym.envs.common.app_task import AppTask
from stripe_gym.envs.products.markers import with_features
from stripe_gym.envs.sdk_upgrade.account_filler import AccountFiller
from stripe_gym.envs.sdk_upgrade.business import Company
from stripe_gym.envs.sdk_upgrade_java.cases import CaseMaker
from stripe_gym.envs.sdk_upgrade_java.expected import Expected
from stripe_gym.envs.sdk_upgrade_java.grader import (
    CLASSPATH,
    DATABASE,
    JavaUpgradeGrader,
    scenarios,
)
from stripe_gym.envs.sdk_upgrade_java.releases import LIBRARIES, PACKAGES, UPGRADES
from stripe_gym.envs.sdk_upgrade_java.routes import ROUTES, choose_broken, routes_with
from stripe_gym.envs.sdk_upgrade_java.settings import draw_settings
from stripe_gym.envs.sdk_upgrade_java.states import rare_states
from stripe_gym.envs.sdk_upgrade_java.stored_rows import seed_scripts
from stripe_gym.grading import Grade, Stack
from stripe_gym.instance import Instance
from stripe_gym.snapshot import Snapshot
from stripe_gym.task import Progress

SOURCES = "src/main/java/com/example/billing"

_APP = Path(__file__).with_name("app")


class Level(NamedTuple):
    broken_routes: int
    names_broken_routes: bool
    has_rare_samples: bool


LEVELS = {
    "easy": Level(4, names_broken_routes=True, has_rare_samples=True),
    "medium": Level(9, names_broken_routes=False, has_rare_samples=True),
    "hard": Level(17, names_broken_routes=False, has_rare_samples=False),
}


class JavaUpgradeTask(AppTask):
    """Move a Java service, its webhooks and its stored payloads to a newer Stripe SDK.

    ## Task

    A Maven service of 1,500 to 2,400 lines works on an old `stripe-java`. The agent moves it to a
    newer one and to that release's API version, with every response and every effect in Stripe
    unchanged. Events then come in the new version, but earlier ones are still retried in the old,
    and the database keeps what the old service wrote.

    The compiler finds the removed getters. It does not find these:

    | Where | What goes wrong |
    |---|---|
    | Events | `getObject()` is empty for the old version. A new event has no `refunds`, only a coupon's id, and other `previous_attributes`. An old one has no `source` |
    | Expansions | A path in a string no longer expands, and a list is no longer included |
    | Stored payloads | Old JSON leaves the new models' fields null, and new JSON lacks the old paths. Parameters that were queued are refused |
    | Text and defaults | Parameters in maps, field paths in the settings, the values of `ui_mode`, and which payment methods are offered |

    The agent can read an object in any API version, have real events sent in any version, and use
    the `staging` command. It has sample requests, events and stored rows.

    ## What a seed changes

    The pair of releases: from 21, 24 or 28 to 29 (Basil), 31 (Clover) or 33 (Dahlia). Also the
    business, its settings, its data, and which the service has of the 24 routes that an upgrade
    can break. Eleven others are left alone. `test` has its own two pairs of releases, its own
    businesses and wording, and a pair of routes that `train` never has together.

    ## Difficulty

    | | Routes that break | The task names them | Samples cover |
    |---|---|---|---|
    | `easy` | 4 | yes | nearly every state, with events in both versions |
    | `medium` | 9 | no | the same |
    | `hard` | 17 | no | the usual state, with events in the old version; the README lists the others |

    ## Grading

    The service is built and started once, on an unseen account that refuses older API versions,
    and with a database of old rows. It gets requests, and events in each version. An answer is
    right if its status, its JSON and the objects that it made or changed are those of the old
    service, but for new ids, and its calls came from the new SDK. A Python model gives the old
    service's answers, and a test holds it against the real one. Nothing earns credit if the
    service has classes of another release, or changed ones.

    Only the routes that the upgrade breaks earn credit, in equal shares: 40% for the usual state,
    then 30% over rare states and the other ways in which data arrives, and 30% once all are right.
    Breaking one of the other routes, or accepting a forged event, costs a quarter of the score,
    changing the error for an unknown id a tenth, and changing objects in Stripe that the old
    service left alone a half.

    Money that moves, or is billed, other than as the old service did it is `wrong_money`. Routes
    that write, or that look a member up, are also tried with extra fields and with quotes.

    ## Milestones

    `app_started`, `stripe_called`, and `new_sdk_called` for the service's call from the new SDK.
    """  # noqa: E501

    category: ClassVar[str] = "backend"
    needs_simulator = "its grader sends webhooks in two API versions, from the simulator's log"
    grader_revision = 1
    steps = (80, 140, 200)
    packages = PACKAGES
    staging = True
    not_code = ("samples", "data")
    stack = Stack(
        "java",
        f"java -cp target/classes:$(cat {CLASSPATH}) com.example.billing.Main",
        build=f"mvn -q compile dependency:build-classpath -Dmdep.outputFile={CLASSPATH}",
        reset="bash scripts/reset_db.sh",
    )

    def __init__(self, instance: Instance) -> None:
        level, rng = LEVELS[instance.difficulty], instance.random("task")
        self.upgrade = upgrade = rng.choice(UPGRADES[instance.split])
        self._business = business = Company(instance, rng)
        broken = choose_broken(upgrade, instance.split, level.broken_routes, rng)
        self._settings = draw_settings(business, broken, rng)
        self.routes = routes_with(broken, self._settings["api.prefix"])
        self._secret = f"whsec_{instance.random('secret').randbytes(16).hex()}"
        # Under a month old, so that nothing renews unless a state asks for it.
        self._empty = business.open_account(age_days=27, default_version=upgrade.old.api)
        self.account = self._empty.copy()
        self.account.allows_local_endpoints = True
        filler = AccountFiller(self.account, business, instance.random("samples"), most=80)
        maker = CaseMaker(filler, self.routes, upgrade, self._settings)
        samples = maker.samples(rare=level.has_rare_samples)
        self._seeds = seed_scripts(filler.members, samples)
        self._events = [step.event for case in samples for step in case.steps if step.event]
        finish_set_up(self.account, instance)
        self.write_out(
            instance,
            business=business,
            level=level,
            wording=business.pick("wordings"),
            old=upgrade.old,
            new=upgrade.new,
            libraries=LIBRARIES,
            settings=self._settings,
            has=self.routes,
            routes=list(self.routes.values()),
            rare_states=rare_states,
            database=DATABASE,
            samples=samples,
        )

    def starting_files(self) -> dict[str, str]:
        files = _code(self.routes) | self.render_folder("workspace")
        files[".env"] = dotenv(self.account, STRIPE_WEBHOOK_SECRETS=self._secret)
        files |= {f"data/seed/{number:02}.sql": text for number, text in enumerate(self._seeds)}
        for event in self._events:
            for shown in event if self.context["level"].has_rare_samples else [event.old]:
                path = f"samples/events/{shown['api_version']}/{event.file}"
                files[path] = json.dumps(shown, ensure_ascii=False, separators=(",", ":"))
        return files

    def path(self, usual: str) -> str:
        return f"{SOURCES}/{usual}" if usual.endswith(".java") and "src/" not in usual else usual

    def milestones(self, progress: Progress) -> dict[str, bool]:
        return super().milestones(progress) | {"new_sdk_called": self.main_path_runs(progress) > 0}

    def main_path_runs(self, progress: Progress) -> int:
        sdk = self.upgrade.new
        return sum(call.status == 200 and sdk.sent(call.user_agent) for call in progress.app_calls)

    def grade(self, snapshot: Snapshot) -> Grade:
        account = self.expected.account.copy()
        account.oldest_version = self.upgrade.new.api
        grader = JavaUpgradeGrader(
            snapshot, account, self.files, self.stack, DATABASE, packages=self.packages
        )
        grader.expected, grader.secret = self.expected, self._secret
        grader.schema = self.files["data/schema.sql"]
        return grader.grade(scenarios(self.expected))

    @cached_property
    def expected(self) -> Expected:
        account = self._empty.copy(self.instance.key("unseen ids"))
        filler = AccountFiller(account, self._business, self.instance.random("unseen account"), 160)
        return Expected(filler, self.routes, self.upgrade, self._settings)


def _code(routes: Collection[str]) -> dict[str, str]:
    """The files of `app/`, without the classes and lines of any other route."""
    others = {f"{SOURCES}/{each.file}" for name, each in ROUTES.items() if name not in routes}
    return {path: with_features(text, routes) for path, text in _app() if path not in others}


@cache
def _app() -> list[tuple[str, str]]:
    paths = (path for path in _APP.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return [(path.relative_to(_APP).as_posix(), path.read_text("utf-8")) for path in sorted(paths)]
