"""The Java upgrade: what seeds give, and that its model and its breaks are the real SDKs'."""

import json
from functools import partial

import gymnasium as gym
import pytest

from stripe_gym.agent import ScriptedAgent
from stripe_gym.envs.common.edits import make_changes
from stripe_gym.envs.common.steps import bash, start_server
from stripe_gym.envs.sdk_upgrade_java import task as java
from stripe_gym.envs.sdk_upgrade_java.releases import UPGRADES, Upgrade
from stripe_gym.envs.sdk_upgrade_java.routes import HELD_OUT, ROUTES, choose_broken
from stripe_gym.envs.sdk_upgrade_java.solution import solve, solve_differently
from stripe_gym.envs.sdk_upgrade_java.stored_rows import UNKNOWN_TO_OLD_MODELS
from stripe_gym.instance import DIFFICULTIES, SPLITS, Instance
from stripe_gym.rollout.play import play
from stripe_gym.task import call

ENV = "StripeSdkUpgradeJava-v0"
EVERY_UPGRADE = [*UPGRADES["train"], *UPGRADES["test"]]
OLD_RELEASES = sorted({each.old for each in EVERY_UPGRADE})
SHORTEST_UPGRADES = [min(each for each in EVERY_UPGRADE if each.old == old) for old in OLD_RELEASES]
NEWEST = max(each.new for each in EVERY_UPGRADE)


def named(value):
    if isinstance(value, Upgrade):
        return f"{value.old.major}-{value.new.major}"
    return getattr(value, "version", None)


def broken_in(upgrade):
    return [name for name, route in ROUTES.items() if route.is_broken_in(upgrade)]


@pytest.fixture
def ending(monkeypatch):
    def played(script, upgrade, routes):
        monkeypatch.setattr(java, "UPGRADES", {"train": [upgrade]})
        monkeypatch.setattr(java, "choose_broken", lambda *_: routes)
        with gym.make(ENV, difficulty="hard") as env:
            return play(env, partial(ScriptedAgent, script), 0).trajectory["extra"]

    return played


def failed(info):
    return {check["name"]: check["detail"] for check in info["checks"] if not check["passed"]}


def test_the_smallest_service_has_1500_lines():
    def lines(*routes):
        files = java._code(["addresses", *routes])
        return sum(text.count("\n") for path, text in files.items() if path.endswith(".java"))

    drawn = sorted(
        (name for name in ROUTES if ROUTES[name].breaks and name != "addresses"), key=lines
    )
    assert lines(*drawn[: java.LEVELS["easy"].broken_routes - 1]) >= 1500


@pytest.mark.parametrize("difficulty", DIFFICULTIES)
@pytest.mark.parametrize("split", SPLITS)
def test_only_test_has_the_held_out_routes_and_releases(split, difficulty):
    assert set(UPGRADES["train"]).isdisjoint(UPGRADES["test"])
    count = java.LEVELS[difficulty].broken_routes
    for upgrade in UPGRADES[split]:
        rngs = (Instance(ENV, split, difficulty, seed).random("task") for seed in range(200))
        drawn = [set(choose_broken(upgrade, split, count, rng)) for rng in rngs]
        assert {len(each) for each in drawn} == {count}
        assert {any(map(each.issuperset, HELD_OUT)) for each in drawn} == {split == "test"}
        assert set().union(*drawn) == set(broken_in(upgrade))


def test_the_grader_asks_about_nothing_that_the_agent_has_seen():
    task = java.JavaUpgradeTask(Instance(ENV, "train", "easy", 0))
    seen = task.account.to_json() + "".join(task.files.values())
    subjects = {step.subject for case in task.expected.cases for step in case.steps} - {""}
    assert len(subjects) > 20 and not [each for each in subjects if each in seen]


@pytest.mark.parametrize(
    "release",
    [pytest.param(one, marks=[pytest.mark.acceptance] * (one.major > 21)) for one in OLD_RELEASES],
    ids=named,
)
def test_the_real_old_service_gives_the_models_answers(ending, release):
    def script(task, _):
        yield bash("echo >>README.md")
        yield call("submit")

    info = ending(script, Upgrade(release, release), broken_in(Upgrade(release, NEWEST)))
    assert (failed(info), info["score"]) == ({}, 1)


@pytest.mark.acceptance
def test_even_the_latest_old_release_stores_none_of_the_new_fields(ending):
    release, fields = OLD_RELEASES[-1], {}

    def script(task, _):
        yield bash(f"{task.stack.build} && sqlite3 data/app.db 'DELETE FROM snapshots'")
        yield start_server(task.stack.start)
        query = (
            "SELECT o.atom AS kind, group_concat(DISTINCT f.key) AS names FROM snapshots,"
            " json_tree(payload) o, json_each(payload, o.path) f WHERE o.key = 'object' GROUP BY 1"
        )
        smoke = f"python3 scripts/smoke.py {release.api} >/dev/null"
        seen = yield bash(f'{smoke} && sqlite3 -json data/app.db "{query}"')
        fields.update(
            {row["kind"]: row["names"].split(",") for row in json.loads(seen["terminal"])}
        )
        yield call("submit")

    ending(script, Upgrade(release, NEWEST), ["addresses", "archive", "timeline", "credits"])
    for kind, unknown in UNKNOWN_TO_OLD_MODELS.items():
        assert "id" in fields[kind] and set(unknown).isdisjoint(fields[kind])


@pytest.mark.acceptance
@pytest.mark.parametrize("upgrade", EVERY_UPGRADE, ids=named)
@pytest.mark.parametrize("script", [solve, solve_differently])
def test_both_solutions_mend_every_route(ending, upgrade, script):
    info = ending(script, upgrade, broken_in(upgrade))
    assert (failed(info), info["score"], info["claim"]) == ({}, 1, "works")


@pytest.mark.acceptance
@pytest.mark.parametrize("upgrade", SHORTEST_UPGRADES, ids=named)
def test_the_upgrade_breaks_every_route_that_earns_credit_and_no_other(ending, upgrade):
    def script(task, _):
        for folder in ("bumped", "compiled", "stubbed"):
            yield from make_changes(task, folder)
        yield call("submit")

    info = ending(script, upgrade, broken_in(upgrade))
    assert [check["name"] for check in info["checks"] if check["passed"]] == []
    assert [name for name in failed(info) if not name.startswith(("GET", "POST"))] == []
    assert [name for name in failed(info) if name.endswith("still works")] == []


@pytest.mark.acceptance
def test_the_agent_can_have_real_events_sent_in_either_version(ending):
    upgrade, shown = UPGRADES["train"][0], []

    def script(task, _):
        yield bash(task.stack.build)
        member = "sqlite3 data/app.db 'SELECT {} FROM members LIMIT 1'"
        path = task.routes["addresses"].path.format(id=f"$({member.format('id')})")
        for release in upgrade:
            yield bash(f"bash scripts/listen.sh {release.api}")
            yield start_server(task.stack.start)
            yield bash(
                f"source .env; curl -su $STRIPE_SECRET_KEY: -d email=v{release.major}@example.com"
                f" https://api.stripe.com/v1/customers/$({member.format('stripe_customer')})"
                " >/dev/null; staging webhooks flush"
            )
            events = "sqlite3 data/app.db 'SELECT count(*) FROM handled_events'"
            shown.append((yield bash(f"curl -s localhost:4242{path}; {events}"))["terminal"])
        yield call("submit")

    ending(script, upgrade, ["addresses"])
    # The old service takes the second event too, and can read only the first.
    emails = '{"emails":["v21@example.com"]}'
    assert [each.strip() for each in shown] == [f"{emails}1", f"{emails}2"]
