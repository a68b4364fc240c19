"""What `bench` prints. No test here depends on how fast anything is."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from stripe_gym import bench as bench_package
from stripe_gym.bench.figure import Figure
from stripe_gym.cli import app


def bench(*arguments):
    command = [sys.executable, "-m", "stripe_gym.cli", "bench", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.mark.acceptance
def test_json_has_each_figure_beside_its_baseline():
    printed = json.loads(bench("--only", "listing", "--only", "step", "--json").stdout)
    listing, _, step = printed["figures"]
    assert printed["format"] == 1
    assert listing["ratio"] == listing["measured"] / listing["baseline"]
    assert listing["met"] == (listing["ratio"] <= listing["target"])
    # These tests have no Docker engine, and a figure without its baseline has no verdict.
    assert step["measured"] > 0 and (step["baseline"], step["met"]) == (None, None)


def test_a_figure_that_fails_is_named_and_the_others_are_kept(monkeypatch):
    def crash():
        raise RuntimeError("The oracle was lost.")

    figure = Figure("it", "MB", 2, "", None, "at most", 3)
    monkeypatch.setattr("stripe_gym.bench.simulator.renewals", crash)
    monkeypatch.setattr("stripe_gym.bench.simulator.listing", lambda: [figure])
    done = CliRunner().invoke(app, ["bench", "--only=renewals", "--only=listing", "--json"])
    assert (done.exit_code, json.loads(done.stdout)["figures"][0]["met"]) == (1, True)
    assert "renewals was not measured" in done.stderr and "The oracle was lost." in done.stderr


def test_an_unknown_figure_is_named():
    done = bench("--only", "speed")
    assert done.returncode == 2 and "not speed" in done.stderr


def test_the_figures_beside_a_release_need_a_python_that_has_it():
    done = bench("--only", "release")
    assert done.returncode == 2 and "needs --against" in done.stderr


def test_a_workload_answers_with_its_seconds():
    command = [sys.executable, Path(bench_package.__file__).with_name("workloads.py")]
    word, seconds = subprocess.check_output(command, input="renewals 1\n", text=True).split()
    assert word == "seconds" and float(seconds) > 0


@pytest.mark.parametrize(
    ("aim", "baseline", "target", "ratio", "is_met"),
    [
        ("times faster", 10, 5, 5, True),
        ("times faster", 8, 5, 4, False),
        ("of its rate", 8, 0.35, 0.25, False),
        ("of its rate", 4, 0.35, 0.5, True),
        ("times as long", 1, 2, 2, True),
        ("times as long", 0.5, 2, 4, False),
        ("at most", None, 1, None, False),
        ("at most", None, 3, None, True),
    ],
)
def test_a_verdict_follows_from_the_aim(aim, baseline, target, ratio, is_met):
    figure = Figure("it", "s", 2, "that" if baseline else "", baseline, aim, target)
    assert (figure.ratio, figure.is_met) == (ratio, is_met)
