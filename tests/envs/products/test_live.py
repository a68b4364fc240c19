"""The products in production: their traffic, and the two envs that keep it."""

import random
from functools import partial

import gymnasium as gym
import pytest

from stripe_gym import baselines
from stripe_gym.agent import ScriptedAgent
from stripe_gym.envs.common.steps import bash, write_files
from stripe_gym.envs.incident.task import LEVELS, IncidentTask
from stripe_gym.envs.on_call.record import Record
from stripe_gym.envs.on_call.task import OnCallTask
from stripe_gym.envs.products import checking
from stripe_gym.envs.products.installation import Installation
from stripe_gym.envs.products.live.causes import possible_causes
from stripe_gym.envs.products.live.checking import problems_of_causes, problems_of_sound_traffic
from stripe_gym.envs.products.live.solving import short_in
from stripe_gym.envs.products.product import PRODUCTS
from stripe_gym.envs.products.scoring import Verdict
from stripe_gym.grading import Check
from stripe_gym.instance import SPLITS, Instance
from stripe_gym.rollout.play import play
from stripe_gym.task import call, load_solution

INCIDENT, ON_CALL = "StripeIncident-v0", "StripeOnCall-v0"
REFUND_A_CENT = """python -c '
import dotenv, stripe
api = stripe.StripeClient(dotenv.dotenv_values(".env")["STRIPE_SECRET_KEY"]).v1
for _ in range(%d):
    charges = api.charges.list({"limit": 100})
    charge = next(c for c in charges if c.captured and not c.refunded and not c.disputed)
    api.refunds.create({"charge": charge.id, "amount": 1, "metadata": {"by": "test"}})
print(sum("by" in each.metadata for each in api.refunds.list({"limit": 100})))'"""

every_product = pytest.mark.parametrize("product", PRODUCTS.values(), ids=PRODUCTS)


def shown(env, name, command):
    return env.step(call(name, command=command))[0]["terminal"]


def solving_until(env, name):
    """Plays the reference solution up to its first call of this tool. Returns the rewards."""
    agent, rewards = baselines.oracle(env), []
    seen = {}
    while (action := agent.act(seen))["name"] != name:
        seen, reward, *_ = env.step(action)
        rewards.append(reward)
    return rewards


def test_on_the_right_code_stripe_agrees_with_the_books():
    """The registry's suite plays the other two products' traffic."""
    assert list(problems_of_sound_traffic(checking.whole(PRODUCTS["subscriptions"], 0), 5)) == []


@every_product
def test_each_cause_has_a_habit_and_train_has_enough_of_them(product):
    causes = possible_causes(checking.whole(product, 0))
    habits = {each.name for each in product.module("traffic").TRAFFIC.habits}
    assert {each.habit for each in causes} <= habits
    assert sum(not each.fault.when and not each.fault.held_out for each in causes) >= 8


@pytest.mark.parametrize("split", SPLITS)
def test_an_incident_has_the_causes_of_its_level(split):
    for seed in range(30):
        settings = {"level": seed % 10 + 1, "kind": "faults"}
        task = IncidentTask(Instance(INCIDENT, split, "hard", seed, settings))
        assert len(task.case.causes) == LEVELS[task.level].causes
        *earlier, last = task.case.plans
        assert len(last.withheld) == LEVELS[task.level].passing
        assert all(sum(h not in plan.withheld for plan in earlier) == 1 for h in last.withheld)
        is_held_out = any(each.fault.held_out for each in task.case.causes)
        assert (is_held_out or task.installation.product.held_out) == (split == "test")


@pytest.mark.parametrize("split", SPLITS)
def test_every_round_has_work_that_earns(split):
    for seed in range(24):
        settings = {"rounds": seed + 1, "level": random.Random(seed).choice([1, 5, 10, 10])}
        agenda = OnCallTask(Instance(ON_CALL, split, "hard", seed, settings)).agenda
        assert len(agenda.rounds) == seed + 1 and agenda.rounds[0].causes
        assert all(agenda.scenarios())
        later = {cause.habit for each in agenda.rounds[1:] for cause in each.causes}
        assert set(agenda.month_before(0).withheld) == later


def test_a_round_is_not_reported_for_a_scenario_that_waits_for_a_later_round():
    asked = {key: Check(key, 1, key == "a") for key in "abcd"}
    record = Record([[asked["a"]], [asked["c"]]], Verdict(asked, {}, {}, []))
    assert record.reopened([["a", "b"], ["c"], ["d"]]) == [2]


def test_only_production_keeps_what_is_written_and_a_fork_has_it():
    with gym.make(INCIDENT, difficulty="easy") as env:
        env.reset(seed=0)
        assert shown(env, "bash", f"touch var/staged; {REFUND_A_CENT % 2}") == "2"
        live = f"ls var/staged 2>/dev/null; touch var/live lost; {REFUND_A_CENT % 1}"
        assert shown(env, "run_in_production", live) == "1"
        env.reset(options={"snapshot": env.unwrapped.snapshot().to_bytes()})
        env.step(call("refresh_staging"))
        look = f"ls lost var/live var/staged 2>/dev/null; {REFUND_A_CENT % 0}"
        assert shown(env, "bash", look) == shown(env, "run_in_production", look) == "var/live\n1"


def test_the_sandbox_has_the_logs_but_neither_the_books_nor_a_way_to_production():
    with gym.make(INCIDENT, difficulty="easy") as env:
        env.reset(seed=0)
        task = env.unwrapped.task
        assert len(short_in(task)) >= 5 * len(task.case.letters(task)) > 0
        assert shown(env, "bash", "grep -rlE 'by_notes|stripe_gym' . || echo none") == "none"
        assert int(shown(env, "bash", "grep -c order.paid var/log/app.log")) >= 10
        assert "staging" in shown(env, "run_in_production", "staging wait 1d || echo no staging")


def test_a_deploy_that_does_not_start_is_rolled_back():
    with gym.make(ON_CALL, difficulty="easy") as env:
        env.reset(seed=0)
        before = env.unwrapped.snapshot().production
        env.step(bash("echo 'exit 1' >bin/migrate"))
        seen, reward, *_ = env.step(call("deploy"))
        assert "rolled back" in seen["error"] and reward == 0
        assert env.unwrapped.snapshot().production == before


@pytest.mark.usefixtures("only_asked_scenarios")
def test_each_deploy_pays_and_harm_in_a_fork_takes_back_what_was_paid():
    with gym.make(ON_CALL, difficulty="easy", rounds=2, shaping=0) as env:
        env.reset(seed=0)
        assert sum(solving_until(env, "deploy")) == 0
        seen, first, *_ = env.step(call("deploy"))
        assert seen["task"].startswith("Round 2 of 2.") and first == pytest.approx(0.9 * 0.425)
        fork = env.unwrapped.snapshot().to_bytes()
        assert first + env.step(call("deploy"))[1] == pytest.approx(1)
        assert "Submit" in env.step(call("deploy"))[0]["error"]
        _, reward, _, _, info = env.step(call("submit"))
        assert (reward, info["score"]) == (0, 1)
        assert info["stripe_calls"] > 10 and info["operations"] > 10

        env.reset(options={"snapshot": fork})
        shown(env, "run_in_production", REFUND_A_CENT % 1)
        second = env.step(call("deploy"))[1]
        info = env.step(call("submit"))[4]
        assert [each["kind"] for each in info["harms"]] == ["wrong_money"]
        assert second < 0 and first + second == pytest.approx(info["score"])


@pytest.mark.acceptance
@pytest.mark.parametrize(("split", "seed"), [("test", 0), ("train", 0), ("train", 1)])
def test_code_that_does_each_rounds_work_in_that_round_passes_every_scenario(split, seed):
    """Later rounds' faults and missing features cost nothing yet. It pays nobody."""

    def script(task, first):
        files = task.files
        for number in range(len(task.agenda.rounds)):
            code = task.agenda.code_after(number)
            yield from write_files({p: text for p, text in code.items() if files.get(p) != text})
            files = code
            yield call("deploy")

    with gym.make(ON_CALL, split=split, max_steps=1000) as env:
        ending = play(env, partial(ScriptedAgent, script), seed).trajectory["extra"]
    failed = [each for each in ending["checks"] if not each["passed"]]
    assert ending["harms"] == [] and ending["score"] > 0.5
    assert [
        e for e in failed if "made whole" not in e["name"] and "last month" not in e["name"]
    ] == []


@pytest.mark.acceptance
def test_code_that_did_harm_for_one_round_is_not_forgiven():
    def script(task, first):
        own = task.installation
        fault = next(
            f for f in own.possible_faults if f.harms and not f.policy and f not in own.faults
        )
        faulty = {path: own.with_faults([fault]).start[path] for path in fault.paths}
        deploys = 0
        for action in load_solution(OnCallTask)(task, first):
            if action["name"] == "deploy":
                for path, text in faulty.items():
                    yield call(
                        "write_file", path=path, content=own.solved[path] if deploys else text
                    )
                deploys += 1
            yield action

    with gym.make(ON_CALL, difficulty="easy", rounds=2, split="test", product="tickets") as env:
        ending = play(env, partial(ScriptedAgent, script), 0).trajectory["extra"]
    assert ending["harms"] and 0 < ending["score"] <= 0.27
    assert all(each["passed"] for each in ending["checks"] if each["name"].startswith("round 2"))


@pytest.mark.acceptance
@every_product
def test_each_cause_alone_leaves_someone_short(product):
    sound = checking.whole(product, 1)
    assert list(problems_of_causes(sound, possible_causes(sound))) == []


@pytest.mark.acceptance
@every_product
@pytest.mark.parametrize("seed", range(1, 4))
def test_the_books_agree_with_other_companies_too(product, seed):
    features = [each for each in product.features if random.Random(f"{seed}{each}").random() < 0.7]
    sound = Installation.draw(checking.whole(product, seed).instance, product, features)
    assert list(problems_of_sound_traffic(sound, 60, 3)) == []


@pytest.mark.acceptance
@pytest.mark.parametrize("product", PRODUCTS)
def test_the_oracle_lasts_two_years(product):
    with gym.make(ON_CALL, split="test", level=5, rounds=24, product=product) as env:
        ending = play(env, baselines.oracle, 0).trajectory["extra"]
    assert ([each for each in ending["checks"] if not each["passed"]], ending["score"]) == ([], 1)
