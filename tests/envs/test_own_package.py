"""The guide's example, as a package of a user's own."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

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


def test_its_audit_is_clean(command):
    done = command("audit")
    assert done.returncode == 0, done.stderr
    assert re.search(r"no-op .* 0.000 +0 +ok", done.stdout)
    assert "Mutants tried: 1. Surviving: 0." in done.stdout


def test_the_audit_finds_a_grader_that_pays_for_nothing(command, tmp_path):
    task = tmp_path / "refund_gym/task.py"
    task.write_text(task.read_text().replace("1, is_right,", "1, ran.ok,"))
    done = command("audit")
    assert done.returncode == 1 and "outside their bounds: 2" in done.stderr
    assert re.search(r"only says so .* BREACH: seed 0 scores 1", done.stdout)
    assert re.search(r"a cent too much .* SURVIVES", done.stdout)
