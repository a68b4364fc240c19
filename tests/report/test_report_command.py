import csv
import os
import subprocess
import sys
from collections import defaultdict
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path

import pytest

from stripe_gym.report import spreadsheets
from stripe_gym.report.summary import summarize
from stripe_gym.runs.folder import RunFolder

REPOSITORY = Path(__file__).parents[2]


def test_a_report_of_two_agents(write_run, command, read_csv, tmp_path):
    old = write_run("old", {"A": {0: [1, 1, 0], 1: [1, 1, 1]}, "B": {0: [0.5] * 3, 1: [0.5] * 3}})
    new = write_run("new", {"A": {0: [0, 0, None], 1: [1, 1, 1]}})
    sheets = ["--csv", "f.csv", "--differences-csv", "d.csv", "--episodes-csv", "out/e.csv"]
    done = command("report", old, new, "--k", 2, *sheets)
    assert done.returncode == 0
    lines = [" ".join(line.split()) for line in done.stdout.splitlines()]
    assert "scope agent mean 95% interval pass@1 pass@2 pass^2 best of 3" in lines
    assert "A old 0.833 0.000 to 1.000 83% 100% 67% 1.000" in lines
    assert "A new 2 5 1 5.0 - - 100% - 5.0 -" in lines
    assert "A new old -0.333 -1.000 to +1.000 2 0/1/1" in lines
    assert "<h2>Paired differences</h2>" in (tmp_path / "report.html").read_text()
    means = {(row["agent"], row["scope"]): float(row["mean"]) for row in read_csv("f.csv")}
    assert means["old", "gym"] == pytest.approx(2 / 3)
    assert float(read_csv("d.csv")[0]["mean"]) == pytest.approx(-1 / 3)
    assert [row["score"] for row in read_csv("out/e.csv")][-6:] == ["0.0", "0.0", "", *["1.0"] * 3]


def test_a_closed_pipe_costs_no_file(write_run, read_csv, tmp_path):
    write_run("m", {"A": {0: [1]}})
    reading, writing = os.pipe()
    os.close(reading)
    line = [sys.executable, "-m", "stripe_gym.cli", "report", "m", "--csv", "f.csv"]
    done = subprocess.run(line, stdout=writing, stderr=subprocess.PIPE, cwd=tmp_path)
    os.close(writing)
    assert (done.returncode, done.stderr) == (0, b"")
    assert (tmp_path / "report.html").read_text().endswith("</html>")
    assert read_csv("f.csv")[0]["mean"] == "1.0"


def test_a_run_in_progress_is_a_note(write_run, command, read_csv, tmp_path):
    results = write_run("m", {"A": {0: [1], 1: [1]}}) / "results.jsonl"
    results.write_bytes(results.read_bytes()[:-20])
    # As `stripe-gym mcp` leaves a folder while its first episode is played.
    settings = {"agent": "a", "agent_settings": {}, "env_arguments": {}, "env_wrappers": []}
    RunFolder(tmp_path / "first").begin(settings)
    with RunFolder(results.parent).locked():
        both = command("report", "m", "first")
    assert "Note: m is still in progress: 1 of 2 episodes have ended." in both.stdout
    alone = command("report", "first", "--csv", "f.csv")
    assert read_csv("f.csv") == []
    for done in (both, alone):
        assert done.returncode == 0
        assert "Note: first is unfinished: no episode has ended yet." in done.stdout
    assert "no episode has ended yet" in (tmp_path / "report.html").read_text()


def test_a_name_cannot_drive_the_terminal(write_run, command):
    path = write_run("m", {"A\x1b[2J": {0: [None]}}, agent="[red]\x1b]0;x\x07\n\u202e\ud800")
    done = command("report", path)
    assert "[red]\ufffd]0;x\ufffd\ufffd\ufffd\ufffd" in done.stdout
    assert "\x1b" not in done.stdout


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        *((name, f"'{name}") for name in ("=1+1", "+1", "-1", "@A1", " =1")),
        ("a;=1", "a;'=1"),
        ("\t=1\r=2", "\ufffd=1\ufffd=2"),
        ('gpt-5,"x"', 'gpt-5,"x"'),
    ],
)
def test_a_name_is_never_a_formula(write_run, name, cell):
    summary = summarize([write_run("m", {"A": {0: [1]}}, name)])
    for write in (spreadsheets.figures_csv, spreadsheets.episodes_csv):
        assert {row["agent"] for row in csv.DictReader(write(summary).splitlines())} == {cell}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent"], "absent holds no run"),
        (["m", "--out", "m/results.jsonl"], "ends in .html"),
        (["m", "--csv", "a.csv", "--episodes-csv", "./a.csv"], "a name of its own"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(
    write_run, command, tmp_path, arguments, cause
):
    write_run("m", {"A": {0: [1]}})
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    done = command("report", *arguments)
    assert (done.returncode, cause in done.stderr) == (2, True)
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.*")} == before


@pytest.mark.acceptance
def test_stripe_s_runs_give_the_table_that_the_docs_quote(write_run, command, read_csv):
    """A language is an env whose seeds are its three problems. Any other task has one seed."""
    scores = defaultdict(lambda: defaultdict(lambda: defaultdict(list)))
    categories, seeds = {}, {}
    with (REPOSITORY.parent / "shared/stripe-benchmark-results.csv").open(newline="") as file:
        for run in csv.DictReader(file):
            task = run["eval name"]
            family = task.split("-")[0]
            env = family if family in ("ruby", "java", "dotnet") else task
            backend = family in ("ruby", "java", "dotnet", "galtee")
            categories[env] = "backend" if backend else "gym" if "gym" in task else "full-stack"
            seed = seeds.setdefault(task, len(seeds))
            scores[run["model"]][env][seed].append(float(run["score"]))
    paths = [write_run(model, scores[model], categories=categories) for model in scores]
    assert command("report", *paths, "--csv", "figures.csv").returncode == 0
    rows = [row for row in read_csv("figures.csv") if row["level"] == "category"]
    assert sum(int(row["graded"]) for row in rows) == 225
    ours = {(row["agent"], row["scope"]): 100 * Decimal(row["best_of_3"]) for row in rows}

    lines = (REPOSITORY / "docs/reports.md").read_text().splitlines()
    start = lines.index("| Model | Backend | Full-stack | Gym |") + 2
    published = {
        (model, category): int(figure)
        for model, *figures in (line.replace("|", " ").split() for line in lines[start : start + 4])
        for category, figure in zip(("backend", "full-stack", "gym"), figures, strict=True)
    }
    unequal = {
        cell: (figure, ours[cell])
        for cell, figure in published.items()
        if figure != ours[cell].quantize(1, ROUND_HALF_UP)
    }
    assert len(published) == 12
    assert unequal == {("sonnet-4.5", "full-stack"): (80, Decimal("79.375"))}
