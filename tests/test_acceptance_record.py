import os
import subprocess
import sys
from pathlib import Path

TESTS = """
import os, pytest

@pytest.fixture
def untidy():
    yield
    assert os.environ["MENDED"]

def test_right(): pass
def test_wrong(): assert os.environ["MENDED"]
def test_wrong_afterwards(untidy): pass
"""


def test_a_second_run_plays_only_what_has_not_passed_on_this_source(tmp_path):
    def run(mended, *options):
        command = [sys.executable, "-m", "pytest", "-p", "acceptance_record", *options]
        env = os.environ | {"PYTHONPATH": str(Path(__file__).parent), "MENDED": mended}
        done = subprocess.run(command, cwd=tmp_path, env=env, text=True, capture_output=True)
        return done.returncode, done.stdout

    (tmp_path / "test_it.py").write_text(TESTS)
    (tmp_path / ".gitignore").write_text("runs\n__pycache__\n.hypothesis\n")
    commit = "git init -q; git add .; git -c user.name=t -c user.email=t@example.com commit -qm t"
    subprocess.run(commit, shell=True, cwd=tmp_path, check=True)

    status, shown = run("", "--numprocesses", "1")
    assert status == 1 and "1 of 3 have passed, 2 have not" in shown
    status, shown = run("yes")
    assert status == 0 and "2 passed, 1 deselected" in shown and "3 of 3 have passed" in shown
    assert run("")[0] == 0
    (tmp_path / "new.py").write_text("1")
    assert "1 of 3 have passed" in run("")[1]
