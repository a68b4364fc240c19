import json
import os
import subprocess
import sys

import pytest

from stripe_gym import baselines
from stripe_gym.instance import Instance
from stripe_gym.report.pooling import pool, read_runs
from stripe_gym.report.regrading import regrade
from stripe_gym.rollout import evaluate, tasks
from stripe_gym.runs.folder import RunError, RunFolder

ENV, OTHER = "Levelled-v0", "StripeCheckoutGym-v0"


def play(out, envs=ENV, **settings):
    return evaluate(envs, baselines.noop, out=out, seeds=[0], workers=0, **settings).results


@pytest.fixture
def command(tmp_path):
    (installed := tmp_path / "levelled-1.dist-info").mkdir()
    (installed / "METADATA").write_text("Name: levelled\nVersion: 1\n")
    (installed / "entry_points.txt").write_text(
        f"[stripe_gym.envs]\n{ENV}=levelled_env:LevelledTask"
    )
    variables = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}

    def run(line):
        words = [sys.executable, "-m", "stripe_gym.cli", *line.split()]
        return subprocess.run(words, cwd=tmp_path, env=variables, text=True, capture_output=True)

    return run


def test_eval_gives_settings_to_the_envs_that_have_them(command, tmp_path):
    line = f"eval --env {ENV} --env {OTHER} --agent noop --seeds 0:1 --workers 0 --out run"
    done = command(f"{line} --level 3 --set product=tickets --set pages=1 --split test")
    assert done.returncode == 0, done.stderr
    ours, other = RunFolder(tmp_path / "run").results()
    assert (ours["level"], ours["product"], ours["max_output"]) == (3, "tickets", 10_000)
    assert (ours["settings"], other["settings"]) == (
        {"level": 3, "product": "tickets"},
        {"pages": 1},
    )
    assert not {"level", "output"} & other.keys()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f"eval --agent noop --env {OTHER} --level 3", "Unknown arguments ['level']"),
        (
            f"eval --agent noop --env {OTHER} --env {ENV} --product tickets",
            "only in the test split",
        ),
        (f"mcp {ENV} --product tickets", "only in the test split"),
        (f"audit --env {ENV} --level 2 --set level=3", "level is given twice"),
    ],
)
def test_a_bad_setting_is_named_before_anything_is_played(command, tmp_path, line, message):
    done = command(line)
    assert done.returncode == 2 and message in done.stderr and "Traceback" not in done.stderr
    assert not (tmp_path / "runs").exists()


def test_runs_at_two_levels_are_never_taken_for_one_another(tmp_path):
    low, high = (play(tmp_path / str(level), level=level)[0] for level in (1, 2))
    assert low["instance"] != high["instance"]
    assert play(tmp_path / "1", level=1) == [low]
    with pytest.raises(RunError, match=r"env_arguments\.level was 1, not 2"):
        play(tmp_path / "1", level=2)
    entries = pool(read_runs([tmp_path], []), [])
    assert [entry.label for entry in entries] == ["noop (level=1)", "noop (level=2)"]
    assert regrade(tmp_path / "1").graded == 1
    (state,) = (tmp_path / "2/states").iterdir()
    state.replace(tmp_path / "1/states" / state.name)
    assert "from another episode" in str(regrade(tmp_path / "1").failures)


def test_a_result_from_before_names_held_settings_is_regraded_and_paired(tmp_path):
    (new,) = play(tmp_path, OTHER, difficulty="easy", pages=1)
    old = {name: value for name, value in new.items() if name != "settings"}
    old["instance"] = Instance(OTHER, "train", "easy", 0).name
    (tmp_path / "results.jsonl").write_text(json.dumps(old) + "\n")
    assert regrade(tmp_path).graded == 1
    (entry,) = pool(read_runs([tmp_path], []), [])
    assert entry.episodes[0].instance == new["instance"] != old["instance"]


def test_rows_have_a_column_for_each_setting():
    rows = tasks([ENV, OTHER], seeds=[7], level=range(1, 3), product="shop")
    assert [(row["env"], row["level"], row["product"]) for row in rows] == [
        (ENV, 1, "shop"),
        (ENV, 2, "shop"),
        (OTHER, None, None),
    ]
    with pytest.raises(ValueError, match="level must be"):
        tasks(ENV, level=[1, 11])
