"""The guide's example, as a package of a user's own."""

import os
import re
import subprocess
import sys
from pathlib import Path

GUIDE = (Path(__file__).parents[2] / "docs/adding-an-env.md").read_text()


def test_the_guides_env_is_found_and_graded(tmp_path):
    (tmp_path / "refund_gym").mkdir()
    for name, code in re.findall(r"```python\n# (\S+)\n(.*?)```", GUIDE, re.DOTALL):
        (tmp_path / name).write_text(code)
    group, entry = re.findall(r'entry-points\."(.*)"\]\n(.*)', GUIDE)[0]
    (installed := tmp_path / "refund_gym-1.dist-info").mkdir()
    (installed / "METADATA").write_text("Name: refund-gym\nVersion: 1\n")
    (installed / "entry_points.txt").write_text(f"[{group}]\n" + entry.replace('"', ""))

    arguments = re.findall(r"stripe-gym (eval .*)", GUIDE)[0].split()
    path = {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}
    for agent, score in (("oracle", "1.000"), ("noop", "0.000")):
        command = [sys.executable, "-m", "stripe_gym.cli", *arguments, "--agent", agent]
        command += ["--out", agent]
        shown = subprocess.check_output(command, cwd=tmp_path, env=os.environ | path, text=True)
        assert re.search(rf"RefundGym-v0\s+{agent}\s+2\s+{score}", shown)
