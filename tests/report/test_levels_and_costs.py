import re

import pytest
from typer.testing import CliRunner

from stripe_gym.cli import app
from stripe_gym.report.summary import summarize


@pytest.fixture
def runs(write_run, markup, tmp_path):
    """`able` solves up to level 5 on every seed. The other has an old run, with no counts."""
    for level in (1, 5, 10):
        game = {"score": int(level <= 5), "level": level, "steps": 10 * level}
        game |= {"stripe_calls": 6 * level, "operations": 4}
        seeds = {"A-v0": {seed: [game] for seed in range(12)}}
        picked = {"difficulty": "easy"} if level == 1 else {"level": level}
        write_run(f"runs/able{level}", seeds, "able", **picked)
    old = {seed: [{"score": 1, "level": 10.0}] for seed in range(12)} | {12: [None]}
    write_run("runs/old", {"A-v0": old, "B-v0": {0: [0]}}, markup)
    return tmp_path / "runs"


def test_the_report_joins_levels_and_shows_costs(
    runs, tmp_path, read_csv, monkeypatch, in_chromium
):
    monkeypatch.chdir(tmp_path)
    sheets = "--csv f.csv --levels-csv l.csv --episodes-csv e.csv"
    done = CliRunner().invoke(app, f"report runs {sheets}")
    assert done.exit_code == 0, done.output
    assert re.search(r"able +##### 100% +##### 100% +\.{5} +0%", done.output)
    assert re.search(r"above 10 +above 10 +12", done.output)
    *able, old = read_csv("l.csv")
    assert [(row["level"], row["success"]) for row in able] == [
        *(("1", "1.0"), ("5", "1.0"), ("10", "0.0"))
    ]
    assert 7 < float(able[0]["half_success"]) < 8 and old["half_success"] == "above 10"
    for sheet in ("f.csv", "e.csv"):
        ratios = {row["stripe_calls_per_operation"] for row in read_csv(sheet)}
        assert ratios == {"1.5", "7.5", "15.0", ""}

    def look(page):
        page.set_viewport_size({"width": 390, "height": 800})
        assert page.locator("#levels circle").count() == 4
        assert "above 10" in page.inner_text("#levels")
        assert page.locator("#conduct figure").count() == 2
        assert page.evaluate("!window.hit && document.documentElement.scrollWidth <= 390")

    assert in_chromium(tmp_path / "report.html", look) == []


def test_a_cost_curve_counts_failures_and_leaves_out_what_was_not_measured(runs):
    steps, calls = summarize([runs]).costs
    assert steps.ticks == [0, 20, 40, 60, 80]
    (curve,) = (each for each in calls.curves if "hard" in each.agent)
    assert [curve.within(cost) for cost in (7, 7.5, 100)] == [0, 0.5, 0.5]
    assert all(each.agent.startswith("able") for each in calls.curves)


def test_other_settings_keep_curves_apart(write_run):
    game = {"A-v0": {0: [{"score": 1}]}}
    folders = [write_run(f"r{n}", game, "m", level=3, max_steps=n) for n in (5, 50)]
    assert [each.agent for each in summarize(folders).levels] == [
        *("m (max_steps=5)", "m (max_steps=50)")
    ]
