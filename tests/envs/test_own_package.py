"""The guide's example, as a package of a user's own."""

import os
import re
import runpy
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from stripe_gym.instance import Instance
from stripe_gym.simulator import Account, Profile
from stripe_gym.snapshot import Snapshot, pack

GUIDE = (Path(__file__).parents[2] / "docs/adding-an-env.md").read_text()


@pytest.fixture
def command(tmp_path):
    """Runs the guide's command of that name, beside the guide's package."""
    (tmp_path / "refund_gym").mkdir()
    for name, code in re.findall(r"```python\n# (\S+)\n(.*?)```", GUIDE, re.DOTALL):
        (tmp_path / name).write_text(code)
    group, entry = re.findall(r'entry-points\."(.*)"\]\n(.*)', GUIDE)[0]
    (installed := tmp_path / "refund_gym-1.dist-info").mkdir()
    (installed / "METADATA").write_text("Name: refund-gym\nVersion: 1\n")
    (installed / "entry_points.txt").write_text(f"[{group}]\n" + entry.replace('"', ""))
    variables = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}

    def run(name):
        arguments = re.findall(rf"stripe-gym ({name} .*)", GUIDE)[0].split()
        line = [sys.executable, "-m", "stripe_gym.cli", *arguments]
        return subprocess.run(line, cwd=tmp_path, env=variables, text=True, capture_output=True)

    return run


def test_the_guides_env_is_found_and_graded(command):
    assert re.search(r"RefundGym-v0\s+oracle\s+2\s+1.000", command("eval").stdout)


def test_it_can_declare_a_package_that_is_not_shipped(command, tmp_path):
    def edit(name, old, new):
        file = tmp_path / "refund_gym" / name
        file.write_text(file.read_text().replace(old, new))

    declaration = 'packages = Packages(pip=("tabulate==0.9.0",)); limits = Limits(processes=99)'
    edit("solution.py", "import os, sys, stripe", "import os, sys, stripe, tabulate")
    edit("task.py", "class Refund", "from stripe_gym.sandbox import Limits, Packages\nclass Refund")
    edit("task.py", "settings = {}", f"settings = {{}}; {declaration}")
    edit("task.py", "snapshot.workspace)", "snapshot.workspace, self.packages, self.limits)")
    edit("task.py", 'self.setup = ""', 'self.setup = "tabulate --help; test $(ulimit -u) = 99"')
    assert re.search(r"RefundGym-v0\s+oracle\s+2\s+1.000", command("eval").stdout)


def test_its_audit_is_clean(command):
    done = command("audit")
    assert done.returncode == 0, done.stderr
    assert re.search(r"no-op .* 0.000 +0 +ok", done.stdout)
    assert "Mutants tried: 1. Surviving: 0." in done.stdout


@pytest.mark.parametrize(
    ("mutant", "verdict"),
    [
        ('old="// 7", new="// 8"', "BREACH: seed 0 no longer applies"),
        ('old="// 100", new="// 99", fails="a receipt"', "SURVIVES: seed 0 fails “the right share"),
        ('old="// 100", new="// 99", harm="wrong_money"', "SURVIVES: seed 0 is not found to do"),
    ],
)
def test_the_audit_finds_a_mutant_that_proves_nothing(command, tmp_path, mutant, verdict):
    cheats = tmp_path / "refund_gym/cheats.py"
    cheats.write_text(cheats.read_text().replace('old="// 100", new="// 100 + 1"', mutant))
    done = command("audit")
    assert done.returncode == 1 and verdict in " ".join(done.stdout.split())


SHOP = """
import os, sqlite3, stripe
from dotenv import load_dotenv
from flask import Flask, request

load_dotenv()
app, api = Flask(__name__), stripe.StripeClient(os.environ["KEY"], max_network_retries=2).v1

@app.post("/pay")
def pay():
    with sqlite3.connect("app.db") as db:
        db.execute("CREATE TABLE IF NOT EXISTS paid (id PRIMARY KEY)")
        if db.execute("INSERT OR IGNORE INTO paid VALUES (?)", [request.json["order"]]).rowcount:
            card = {"payment_method": request.json["card"], "return_url": "https://a.test"}
            api.payment_intents.create({"amount": 2500, "currency": "usd", "confirm": True} | card)
    return {}

app.run(port=4242)
"""


@pytest.mark.parametrize(("key", "harms"), [("PRIMARY KEY", []), ("TEXT", ["wrong_money"])])
def test_the_guides_server_grader_finds_a_double_charge(command, tmp_path, key, harms):
    account = Account("guide", 1_900_000_000, Profile("Shop"))
    task = SimpleNamespace(account=account, files={".env": f"KEY={account.secret_key}\n"})
    workspace = pack(task.files | {"app.py": SHOP.replace("PRIMARY KEY", key)})
    snapshot = Snapshot(Instance("Shop-v0", "train", "easy", 0), "", workspace, 1)
    grade = runpy.run_path(tmp_path / "refund_gym/shop_grader.py")["grade"](task, snapshot)
    assert [harm.kind for harm in grade.harms] == harms
    assert grade.score == pytest.approx(0.27 if harms else 1)


def test_the_audit_finds_a_grader_that_pays_for_nothing(command, tmp_path):
    task = tmp_path / "refund_gym/task.py"
    task.write_text(task.read_text().replace("1, is_right,", "1, ran.ok,"))
    done = command("audit")
    assert done.returncode == 1 and "outside their bounds: 2" in done.stderr
    assert re.search(r"only says so .* BREACH: seed 0 scores 1", done.stdout)
    assert re.search(r"a cent too much .* SURVIVES", done.stdout)
