from pathlib import Path

import gymnasium as gym
import pytest
from typer.testing import CliRunner

from stripe_gym.cli import app
from stripe_gym.registry import register
from stripe_gym.report.summary import summarize

EVAL = "eval --env Levelled-v0 --seeds 0:1 --workers 0 --out run"


@pytest.fixture(autouse=True)
def levelled(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "levels")
    monkeypatch.chdir(tmp_path)
    register("Levelled-v0", "levelled_env:LevelledTask")
    yield
    del gym.registry["Levelled-v0"]


def command(line):
    return CliRunner().invoke(app, f"{EVAL} {line}")


@pytest.mark.parametrize("server", ["chat"], indirect=True)
def test_levels_share_one_cap_and_resume(server):
    server.script = [server.says(("submit", {}))]  # Each request costs a dollar.
    line = f"--agent m --base-url {server.url} --prices input=10000,output=0 --level '1:3, 10'"
    stopped = command(f"{line} --max-cost 1.5")
    assert stopped.exit_code == 1 and "has spent $2.00" in stopped.output
    assert command(f"{line} --max-cost 2").exit_code == 1
    assert command(f"{line} --max-cost 5").exit_code == 0
    assert len(server.requests) == 3
    (curve,) = summarize([Path("run")]).levels
    assert [point.level for point in curve.points] == [1, 2, 10]
    assert "holds runs at several levels" in command("--agent noop --level 3").output


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--level 1:12", "level must be a whole number from 1 to 10, not 11"),
        ("--level 5:5", "--level takes"),
        ("--level 1-10", "--level takes"),
        ("--level 0:999999999", "--level takes"),
        ("--level 1,2 --env StripeCheckoutGym-v0", "unlike StripeCheckoutGym-v0"),
    ],
)
def test_bad_levels_are_refused_before_any_is_played(line, message):
    done = command(f"--agent noop {line}")
    assert done.exit_code == 2 and message in done.output
    assert not Path("run").exists()
