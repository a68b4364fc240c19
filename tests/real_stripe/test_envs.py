"""The built-in envs on a stand-in that is slow, and limits its rate."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

import pytest

from stripe_gym.agent import ScriptedAgent
from stripe_gym.audit.playing import audit
from stripe_gym.real_stripe.settings import KEY_VARIABLE
from stripe_gym.report.regrading import regrade
from stripe_gym.rollout.evaluation import evaluate
from stripe_gym.runs.folder import RunFolder
from stripe_gym.task import call, load_solution

ENVS = ("SubscriptionGym", "Invoicing", "SdkUpgradePython", "SdkUpgradeNode", "Bookings")
SUBSCRIPTIONS = "StripeSubscriptionGym-v0"


@pytest.fixture
def scratch():
    """For Ray's logs and the episodes' journals. A socket's path must be short."""
    yield (folder := Path(tempfile.mkdtemp(dir="/tmp")))
    shutil.rmtree(folder)


def start_eval(scratch, *options):
    command = [sys.executable, "-m", "stripe_gym.cli", "eval", "--agent=oracle", "--backend=stripe"]
    command += [f"--out={scratch}/run", "--workers=2", "--concurrency=4", *options]
    with (scratch / "printed").open("w") as printed:
        variables = os.environ | {"TMPDIR": str(scratch), "RAY_TMPDIR": str(scratch)}
        return subprocess.Popen(command, stdout=printed, stderr=printed, env=variables)


def on_stripe_now(scratch):
    return len(list(scratch.glob("stripe-gym-locks-*/made-*")))


def contents(folder):
    for path in filter(Path.is_file, folder.rglob("*")):
        yield path.read_bytes()
        if path.suffix == ".zip":
            with zipfile.ZipFile(path) as archive:
                yield from map(archive.read, archive.namelist())


@pytest.mark.acceptance
@pytest.mark.timeout(3600)
def test_the_oracles_score_1_four_at_once_on_one_account(stand_in, scratch, left_on_account):
    stand_in(latency=0.02, rate_limit=100, clock_seconds=0.2, rate=110)
    envs = (f"--env=Stripe{name}-v0" for name in ENVS)
    running, most = start_eval(scratch, *envs, "--split=test", "--seeds=0:1"), 0
    while running.poll() is None:
        most = max(most, on_stripe_now(scratch))
        time.sleep(0.5)
    results = RunFolder(scratch / "run").results()
    printed = (scratch / "printed").read_text()
    assert [(each["score"], each["backend"]) for each in results] == [(1, "stripe")] * 5, printed
    assert [each["claim"] for each in results] == ["works"] * 5
    assert most >= 4
    assert (left_on_account(), on_stripe_now(scratch)) == ({}, 0)
    assert list(scratch.glob("ray/session_*/logs/worker-*"))
    secret = os.environ[KEY_VARIABLE].removeprefix("sk_test_").encode()
    assert not any(secret in each for each in contents(scratch))


@pytest.mark.acceptance
def test_an_interrupted_eval_cleans_up(stand_in, scratch, left_on_account):
    stand_in()
    running = start_eval(scratch, f"--env={SUBSCRIPTIONS}", "--seeds=0:2")
    while running.poll() is None and len(left_on_account().get("subscriptions", ())) < 5:
        time.sleep(1)
    running.send_signal(signal.SIGINT)
    assert running.wait() == 130
    # What Stripe was making when its worker was killed has no id to be removed by.
    assert sum(map(len, left_on_account().values())) <= 2
    assert on_stripe_now(scratch) == 0


@pytest.mark.acceptance
@pytest.mark.parametrize(
    ("env", "mutant"),
    [
        ("StripeBookings-v0", "a balance can be charged again"),
        ("StripeInvoicing-v0", "paid bookings are charged again"),
    ],
)
def test_doing_nothing_and_charging_twice_lose(stand_in, env, mutant):
    stand_in(clock_seconds=0.05)
    names = ("only adding a note", mutant)
    idle, twice = audit(env, only=lambda s: s.name in names, difficulty="easy", backend="stripe")
    assert (idle.scores, idle.breaches, twice.breaches) == ({0: 0}, {}, {})
    assert twice.submission.mutant.harm == "wrong_money"
    assert twice.scores[0] <= 0.3


def cancelling_a_founder(task, first):
    founder = task.founders.subscribers[0].subscription
    url = f"https://api.stripe.com/v1/subscriptions/{founder}"
    yield call("bash", command=f"curl -X DELETE -u {task.account.secret_key}: {url}")
    yield from load_solution(type(task))(task, first)


@pytest.mark.acceptance
@pytest.mark.parametrize("played_on", ["simulator", "stripe"])
def test_what_an_agent_left_counts_in_a_regrade_on_stripe(stand_in, tmp_path, played_on):
    stand_in(clock_seconds=0.05)
    arguments = {"seeds": [0], "difficulty": "easy", "plans": 2, "backend": played_on}
    played = evaluate(
        SUBSCRIPTIONS,
        lambda env: ScriptedAgent(cancelling_a_founder, env),
        out=tmp_path,
        workers=0,
        **arguments,
    )
    failed = [c["name"] for c in played.trajectories[0]["extra"]["checks"] if not c["passed"]]
    assert failed == ["existing subscribers are left alone"]
    again = regrade(tmp_path, backend="stripe")
    assert (again.graded, again.changes, again.failures) == (1, [], {})
