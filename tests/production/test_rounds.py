"""An env that pays at each deploy, with the wrappers, forks and records."""

import dataclasses
from concurrent.futures import ThreadPoolExecutor

import gymnasium as gym
import pytest
from rounds_env import DEPLOY, ENV, MONTH, SOLUTION, START, SUBMIT, RoundsTask, answer, oracle

from stripe_gym import baselines, wrappers
from stripe_gym.errors import InfraError
from stripe_gym.grading import Check
from stripe_gym.mcp.served_episode import ServedEpisode
from stripe_gym.report import trajectories
from stripe_gym.report.regrading import regrade
from stripe_gym.rollout import evaluate
from stripe_gym.rollout.play import play
from stripe_gym.runs.folder import RunFolder
from stripe_gym.sandbox import backends
from stripe_gym.task import call

TWO_OF_THREE = [*SOLUTION[:4], DEPLOY, SUBMIT]
OUTAGE = [*SOLUTION[:2], answer("outage"), DEPLOY]


def rewards(env, actions, **options):
    env.reset(seed=0, options=options)
    steps = [env.step(action) for action in actions]
    for _, reward, *_, info in steps:
        assert reward == pytest.approx(sum(info["reward_components"].values()))
    return [step[1] for step in steps]


def sh(env, command):
    return env.step(call("bash", command=command))[0]["terminal"]


def test_each_deploy_pays_what_it_adds(env):
    expected = [0.05, 1 / 3, 0, 1 / 3, 0, -0.05]
    assert rewards(env, TWO_OF_THREE) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("wrapper", "success", "failure"),
    [
        (wrappers.SuccessOnly, 1, 0),
        (wrappers.StepPenalty, 1 - 0.007, 2 / 3 - 0.006),
        (wrappers.MilestoneBonus, 1.1, 2 / 3 + 0.05),
        (wrappers.FalseClaimPenalty, 1, 2 / 3 - 0.2),
        (wrappers.CheapSuccessBonus, 1 + 0.1 / 1.07, 2 / 3),
    ],
)
def test_a_wrapper_gives_the_return_that_it_promises(env, wrapper, success, failure):
    returns = [sum(rewards(wrapper(env), each)) for each in (SOLUTION, TWO_OF_THREE, OUTAGE)]
    assert returns == pytest.approx([success, failure, 0])


def test_success_only_pays_nothing_at_a_deploy(env):
    assert rewards(wrappers.SuccessOnly(env), SOLUTION) == pytest.approx([0] * 6 + [1])


def test_a_fork_at_any_step_earns_the_rest_of_the_score(env):
    for taken in range(len(TWO_OF_THREE)):
        before = rewards(env, TWO_OF_THREE[:taken])
        after = rewards(env, TWO_OF_THREE[taken:], snapshot=env.unwrapped.snapshot().to_bytes())
        assert sum(before + after) == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    "parts",
    [{}, {"other": b""}, {"met.json": b"[tru"}, {"met.json": b"[]", "var.tar": b"cut"}, {"a": 1}],
)
def test_a_damaged_production_system_is_refused_and_the_episode_goes_on(env, parts):
    rewards(env, SOLUTION[:2])
    damaged = dataclasses.replace(env.unwrapped.snapshot(), production=parts)
    with pytest.raises(ValueError, match=r"not a whole snapshot|production system is damaged"):
        env.reset(options={"snapshot": damaged})
    assert env.step(DEPLOY)[0]["task"] == "Round 3 of 3."


@pytest.mark.parametrize(("tool", "month"), [("refresh_staging", 0), ("deploy", 1)])
def test_staging_starts_over(env, tool, month):
    env.reset(seed=0)
    key = env.unwrapped.task.account.secret_key
    create = f"curl -so /dev/null -w '%{{http_code}}' -XPOST -u {key}: https://api.stripe.com/v1/"
    fresh = sh(env, "staging status").splitlines()[1:]
    sh(env, f"staging wait 90d; staging webhooks hold; {create}customers; echo mine >>var/log")
    sh(env, "staging fail 'POST /v1/customers' 500; sleep 600 & echo $! >/tmp/pid")
    assert "customer.created" in sh(env, "staging webhooks list")
    env.step(call(tool))
    assert 0 <= int(sh(env, "date +%s")) - START - month * MONTH < 120
    assert sh(env, "staging status").splitlines()[1:] == fresh
    assert sh(env, "sort -u var/log; kill -0 $(</tmp/pid) 2>&- || echo ended").splitlines() == [
        f"month {month}",
        "ended",
    ]
    assert sh(env, f"{create}customers") == "200"
    assert "customer.created" not in sh(env, "staging webhooks list")
    assert len(list(env.unwrapped._episode.account.all("customer"))) == 1


def test_a_history_is_played_on_the_envs_back_end():
    with gym.make(ENV, sandbox=(wanted := backends.resolve("auto"))) as env:
        env.reset(seed=0)
        assert env.unwrapped.task.back_end == wanted


def test_chat_shows_the_tools_and_each_round(env):
    chat = wrappers.Chat(env)
    assert "deploy" in [tool["function"]["name"] for tool in chat.chat_tools]
    chat.reset(seed=0)
    shown, reward, *_ = chat.step({"tool_calls": [{"function": each} for each in SOLUTION[:4]]})
    assert [each["content"] for each in shown[1::2]] == ["Round 2 of 3.", "Round 3 of 3."]
    assert reward + chat.step(None)[1] == pytest.approx(2 / 3)


def test_an_mcp_client_that_leaves_keeps_what_it_deployed(env):
    served = ServedEpisode(env, 0)
    assert "deploy" in [tool["name"] for tool in served.tools]
    with ThreadPoolExecutor() as threads:
        playing = threads.submit(served.play, "client", {}, None)
        replies = [served.ask(action).result() for action in SOLUTION[:2]]
        served.leave()
    ending = playing.result().trajectory["extra"]
    assert replies[1].text == served.show_task().text.splitlines()[-1] == "Round 2 of 3."
    assert (ending["score"], ending["return"]) == pytest.approx((1 / 3, 1 / 3))


def test_the_random_agent_uses_the_envs_own_tools():
    with gym.make(ENV, tools=RoundsTask.production_tools) as env:
        env.reset(seed=0)
        agent = baselines.random(env)
        names = {agent.act({})["name"] for _ in range(100)}
    assert names == {*RoundsTask.production_tools, "submit"}


def test_an_agents_outage_takes_the_return_back(env):
    class Failing:
        def __init__(self, env):
            self.actions = SOLUTION[:2]

        def act(self, seen):
            if not self.actions:
                raise InfraError("The provider is down.")
            return self.actions.pop(0)

    ending = play(env, Failing, 0).trajectory["extra"]
    assert (ending["outcome"], ending["return"]) == ("infra_error", 0)


def test_a_run_is_shown_without_its_data_and_can_be_regraded(tmp_path, monkeypatch):
    done = evaluate(ENV, oracle, seeds=[0], workers=0, out=tmp_path)
    shown = trajectories.contents(done.trajectories[0])
    assert shown["diff"] == "--- a/answer\n+++ b/answer\n@@ -1 +1 @@\n-none\n+3"
    assert shown["steps"][2]["results"] == [{"text": "Round 2 of 3.", "reward": 1 / 3}]
    assert regrade(tmp_path).changes == []

    grade, stricter = RoundsTask.grade, Check("more", 3, False, "")
    monkeypatch.setattr(RoundsTask, "grade", lambda *given: [*grade(*given), stricter])
    assert [change.after for change in regrade(tmp_path).changes] == [0.5]
    trajectory = RunFolder(tmp_path).trajectory(done.results[0])
    steps = trajectories.contents(trajectory)["steps"]
    paid = sum(result["reward"] for step in steps for result in step["results"])
    assert (paid, trajectory["extra"]["return"]) == pytest.approx((0.5, 0.5))
