"""An evaluation that was stopped goes on from each episode's last deploy."""

import json
from functools import partial

import gymnasium as gym
import pytest
from rounds_env import ENV, RoundsTask, oracle

from stripe_gym import baselines, wrappers
from stripe_gym.report.regrading import regrade
from stripe_gym.rollout import evaluate
from stripe_gym.runs.folder import RunError


class Stopper(gym.Wrapper):
    """Notes each step's number, and is interrupted before the one that is `stop_at`."""

    stop_at, taken = None, None

    def step(self, action):
        if (number := self.unwrapped._episode.steps + 1) == Stopper.stop_at:
            raise KeyboardInterrupt
        Stopper.taken.append(number)
        return self.env.step(action)

    def saved(self):
        return {}

    def restore(self, saved):
        pass


def run(out, agent=oracle, stop_at=None, env_wrappers=(), **settings):
    """The trajectory, and the numbers of the steps that this command took."""
    Stopper.stop_at, Stopper.taken = stop_at, []
    settings |= {"env_wrappers": [*env_wrappers, Stopper], "seeds": [0], "workers": 0, "out": out}
    return evaluate(ENV, agent, **settings).trajectories[0], Stopper.taken


def interrupt(out, stop_at=6, **settings):
    with pytest.raises(KeyboardInterrupt):
        run(out, stop_at=stop_at, **settings)
    return list(out.glob("checkpoints/*"))


@pytest.mark.parametrize("limit", [None, 6])
def test_the_record_is_that_of_an_unbroken_episode(tmp_path, limit):
    kept = [
        *(wrappers.SuccessOnly, wrappers.StepPenalty, wrappers.MilestoneBonus),
        *(wrappers.FalseClaimPenalty, wrappers.CheapSuccessBonus, wrappers.ObservationBudget),
        partial(wrappers.Curriculum, file=tmp_path / "curriculum"),
        partial(wrappers.RecordTrajectory, folder=tmp_path / "recorded"),
    ]
    settings = {"env_wrappers": kept, "max_episode_steps": limit}
    whole, steps = run(tmp_path / "whole", **settings)
    for stop_at in (4, 6):
        assert len(interrupt(tmp_path / "run", stop_at, **settings)) == 1
    assert run(tmp_path / "run", **settings) == (whole, steps[4:])
    assert not any(tmp_path.glob("run/checkpoints/*"))
    first, second = (path.read_text() for path in tmp_path.glob("recorded/*"))
    assert first == second


def test_the_random_agent_makes_the_same_calls(env):
    env.reset(seed=0)
    first, second = baselines.random(env), baselines.random(env)
    first.act({})
    second.restore(json.loads(json.dumps(first.saved())))
    assert [first.act({}) for _ in range(9)] == [second.act({}) for _ in range(9)]


def forgetful(env):
    return type("Agent", (), {"act": staticmethod(oracle(env).act)})()


@pytest.mark.parametrize("settings", [{"agent": forgetful}, {"env_wrappers": [gym.Wrapper]}])
def test_what_cannot_be_restored_starts_again(tmp_path, settings, caplog):
    assert interrupt(tmp_path, **settings) == []
    assert "lacks saved() and restore()" in caplog.text
    trajectory, steps = run(tmp_path, **settings)
    assert (trajectory["extra"]["score"], steps[0]) == (1, 1)


def test_a_damaged_checkpoint_starts_again(tmp_path, caplog):
    (checkpoint,) = interrupt(tmp_path)
    checkpoint.write_bytes(checkpoint.read_bytes()[:-100])
    trajectory, steps = run(tmp_path)
    assert (trajectory["extra"]["return"], steps[0]) == (pytest.approx(1), 1)
    assert "not a whole checkpoint" in caplog.text


def test_other_settings_and_a_new_grader_do_not_take_up_a_checkpoint(tmp_path, monkeypatch):
    interrupt(tmp_path)
    with pytest.raises(RunError, match="rounds was null, not 2"):
        run(tmp_path, rounds=2)
    monkeypatch.setattr(RoundsTask, "grader_revision", 2)
    regrade(tmp_path)
    trajectory, steps = run(tmp_path)
    assert (trajectory["extra"]["grader_revision"], steps[0]) == (2, 1)
