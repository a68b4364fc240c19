"""`backend="stripe"`, from `gym.make` to reports."""

import io
import os
import time
import zipfile
from pathlib import Path

import gymnasium as gym
import pytest
import stripe
from typer.testing import CliRunner

from stripe_gym import registry
from stripe_gym.agent import ScriptedAgent
from stripe_gym.cli import app
from stripe_gym.errors import SetupError, SnapshotError
from stripe_gym.grading.trial import Trial
from stripe_gym.real_stripe.settings import KEY_VARIABLE, STAND_IN_VARIABLE
from stripe_gym.report.regrading import regrade
from stripe_gym.report.summary import summarize
from stripe_gym.rollout.evaluation import evaluate
from stripe_gym.runs.folder import RunError, RunFolder
from stripe_gym.simulator import Account, Profile
from stripe_gym.simulator.script import recording
from stripe_gym.snapshot import pack
from stripe_gym.task import call, load_task

ENV = "RefundOnStripe-v0"
CURL = "curl -s -u $(cat key): https://api.stripe.com/v1"
REFUND = f"{CURL}/refunds -d payment_intent=$1 -d amount=500"
OUTAGE = 500, {"error": {"message": "Down."}}, {"Stripe-Should-Retry": "false"}


@pytest.fixture(autouse=True)
def refund_env(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent)
    registry.register(ENV, "refund_env:RefundTask")
    yield
    del gym.registry[ENV]


@pytest.fixture
def env(relay):
    with gym.make(ENV, backend="stripe") as env:
        env.reset(seed=0)
        yield env


def solve(task, _):
    yield call("write_file", path="refund.sh", content=REFUND)
    # What it does in the episode must not count in the grading.
    yield call("bash", command="bash refund.sh $(cat sample)")
    everything = "env; cat /proc/*/environ /proc/*/cmdline"
    wrong_key = "curl -si -u sk_test_wrong: https://api.stripe.com/v1/charges"
    yield call("bash", command=f"({everything}; {CURL}/events -i; {wrong_key}) &> seen; head seen")


def agent(env):
    return ScriptedAgent(solve, env)


def sh(env, command, **more):
    seen, *_, info = env.step(call("bash", command=command, **more))
    return seen["terminal"], info


def submit(env, script):
    env.step(call("write_file", path="refund.sh", content=script))
    return env.step(call("submit"))[-1]


def on_refunds(act):
    return lambda handler: (
        act() if (handler.command, handler.path) == ("POST", "/v1/refunds") else None
    )


def test_the_key_is_in_nothing_that_is_stored(relay, tmp_path, caplog, capfd, left_on_account):
    caplog.set_level(0)
    played = evaluate(ENV, agent, out=tmp_path, workers=0, seeds=[0], backend="stripe")
    [result], [trajectory] = played.results, played.trajectories
    assert (result["score"], result["backend"], trajectory["extra"]["backend"]) == (
        1,
        *["stripe"] * 2,
    )
    key = os.environ[KEY_VARIABLE]
    assert {headers["Authorization"] for *_, headers in relay.seen} == {f"Bearer {key}"}
    stored = [caplog.text.encode(), "".join(capfd.readouterr()).encode()]
    for path in filter(Path.is_file, tmp_path.rglob("*")):
        stored.append(content := path.read_bytes())
        if path.suffix == ".zip":
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                stored += map(archive.read, archive.namelist())
    assert any(b"Invalid API Key provided" in each and b"PATH=" in each for each in stored)
    assert not any(key.removeprefix("sk_test_").encode() in each for each in stored)
    assert left_on_account() == {}


def test_nothing_but_the_api_is_there(env):
    for command in ("curl -s https://checkout.stripe.com/c/pay/cs_1", "stripe listen --events a.b"):
        assert "Stripe's test mode" in sh(env, command)[0]


def test_an_outage_in_play_is_an_infra_error(env, relay):
    relay.trouble = on_refunds(lambda: OUTAGE)
    info = sh(env, REFUND)[1]
    assert (info["outcome"], info["score"]) == ("infra_error", None)


def test_an_outage_in_grading_is_an_infra_error(env, relay, left_on_account):
    relay.trouble = on_refunds(lambda: OUTAGE)
    assert submit(env, REFUND)["outcome"] == "infra_error"
    env.close()
    assert left_on_account() == {}


def test_what_stripe_refuses_is_graded(env):
    info = submit(env, REFUND + "000")
    assert (info["outcome"], info["score"]) == ("graded", 0)
    assert "greater than" in info["checks"][0]["detail"]


def test_a_commands_deadline_allows_for_stripe_and_nothing_else(env, relay):
    assert "killed after 0.5 s" in sh(env, f"{CURL}/charges; sleep 600", timeout=0.5)[0]
    relay.trouble = on_refunds(lambda: time.sleep(4))
    assert submit(env, REFUND)["score"] == 1


SERVER = """
import http.server, subprocess
class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        subprocess.run(%r, shell=True)
        self.send_error(418)
http.server.HTTPServer(("", 4242), Handler).serve_forever()
"""


def test_an_app_that_waits_for_stripe_is_neither_idle_nor_late(relay):
    with recording():
        account = Account("", 1_900_000_000, Profile("Shop"))
    with Trial(account, pack({"key": account.secret_key, "app.py": SERVER % REFUND})) as trial:
        assert trial.start("python app.py").ok
        relay.trouble, trial.idle_seconds = on_refunds(lambda: time.sleep(4)), 2
        assert trial.request("GET", "/", seconds=3).status == 418


def test_there_are_no_forks(env):
    with pytest.raises(SnapshotError, match="cannot be saved or forked"):
        env.unwrapped.snapshot()
    with gym.make(ENV) as simulated:
        assert simulated.reset(seed=0)[1]["backend"] == "simulator"
        with pytest.raises(ValueError, match="cannot be saved or forked"):
            env.reset(options={"snapshot": simulated.unwrapped.snapshot()})
        submit(env, "")
        with pytest.raises(ValueError, match="cannot be saved or forked"):
            simulated.reset(options={"snapshot": env.unwrapped.final_state.to_bytes()})


def test_an_account_with_other_data_is_refused_unless_one_insists(stand_in, tmp_path):
    addresses = {"api": stand_in()}
    owner = stripe.StripeClient(os.environ[KEY_VARIABLE], base_addresses=addresses).v1
    theirs = owner.customers.create({})
    with gym.make(ENV, backend="stripe") as env, pytest.raises(SetupError, match=theirs.id):
        env.reset(seed=0)
    with pytest.raises(SetupError, match="--shared-account"):
        evaluate(ENV, agent, out=tmp_path, workers=0, seeds=[0], backend="stripe")
    with gym.make(ENV, backend="stripe", shared_account=True) as env:
        env.reset(seed=0)
        assert '"data": []' in sh(env, f"{CURL}/customers")[0]
    assert [each.id for each in owner.customers.list()] == [theirs.id]


def test_bad_arguments_and_keys_are_refused_at_once(monkeypatch):
    with pytest.raises(ValueError, match="backend must be simulator or stripe"):
        gym.make(ENV, backend="live")
    with pytest.raises(ValueError, match="only for the stripe backend"):
        gym.make(ENV, shared_account=True)
    with pytest.raises(SetupError, match=f"{KEY_VARIABLE} is not set"):
        gym.make(ENV, backend="stripe")
    monkeypatch.setenv(STAND_IN_VARIABLE, "http://127.0.0.1:1")
    monkeypatch.setenv(KEY_VARIABLE, "sk_live_0123456789abcdef")
    with pytest.raises(SetupError, match="live key"):
        gym.make(ENV, backend="stripe")


def test_every_other_env_is_refused_with_its_own_reason(relay, tmp_path):
    tasks = {env: load_task(registry.task_of(env)) for env in registry.env_ids()}
    refused = [env for env in tasks if not getattr(tasks[env], "runs_on_stripe", False)]
    assert "StripeWebhooks-v0" in refused
    for env in filter(lambda env: env.startswith("Stripe"), refused):
        with pytest.raises(ValueError, match=f"test mode: {tasks[env].needs_simulator}"):
            gym.make(env, backend="stripe")
    command = f"eval --agent oracle --env all --backend stripe --out {tmp_path}/run"
    done = CliRunner().invoke(app, command.split())
    assert (done.exit_code, relay.seen, list(tmp_path.iterdir())) == (2, [], [])
    assert "cannot run on Stripe's test mode" in " ".join(done.output.split())


def test_a_regrade_on_stripe_is_recorded_and_kept_apart(relay, tmp_path):
    def play(name, **more):
        return evaluate(ENV, agent, out=tmp_path / name, workers=0, **{"seeds": [0]} | more)

    play("regraded"), play("simulated", seeds=[1], backend="simulator")
    assert relay.seen == []
    play("played", backend="stripe")
    # Only a grade that is really Stripe's can be changed by what Stripe answers.
    relay.trouble = on_refunds(lambda: (400, {"error": {"message": "No."}}, {}))
    done = CliRunner().invoke(app, ["regrade", f"{tmp_path}/regraded", "--backend", "stripe"])
    assert done.exit_code == 0, done.output
    [result] = RunFolder(tmp_path / "regraded").results()
    [earlier] = result["earlier_grades"]
    assert [(r["score"], r["backend"]) for r in (result, earlier)] == [
        (0, "stripe"),
        (1, "simulator"),
    ]
    labels = sorted(entry.label for entry in summarize([tmp_path]).entries)
    assert labels == ["agent", "agent (backend=stripe)", "agent (regraded_on=stripe)"]
    with pytest.raises(RunError, match="was regraded with --backend stripe"):
        play("regraded")
    assert regrade(tmp_path / "regraded").changes[0].after == 1
    assert len(summarize([tmp_path]).entries) == 2
    assert regrade(tmp_path / "played").changes[0].after == 0
    with pytest.raises(RunError, match="was played on Stripe"):
        regrade(tmp_path / "played", backend="simulator")
