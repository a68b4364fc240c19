"""Whole episodes, with a small program of the tests' own."""

import json
from datetime import UTC, datetime

import gymnasium
import pytest
from rounds_env import MONTH, START, account_at

from stripe_gym import baselines
from stripe_gym.coding_agents import CodingAgent
from stripe_gym.errors import SetupError
from stripe_gym.report.trajectories import contents
from stripe_gym.rollout.play import play
from stripe_gym.rollout.spending import CapReached
from stripe_gym.runs.folder import RunFolder

MAKE_A_CUSTOMER = (
    f"curl -s https://api.stripe.com/v1/customers -u {account_at(0).secret_key}: -d ''"
)
PRICES = {"input": 2, "output": 10, "cached": 1}
COST = (40 * 2 + 60 * 1 + 7 * 10) / 1e6


def test_it_gets_the_score_of_the_same_work(run, checkout_work, as_command):
    commands = [as_command(*call) for call in checkout_work.calls]
    easy = {"env": "StripeCheckoutGym-v0", "difficulty": "easy", "pages": 1}
    result = run(*commands, agent=run.agent(prices=PRICES), **easy)

    for name in ("score", "validated", "steps", "claim", "end_reason"):
        assert result[name] == checkout_work.ending[name], name
    assert result["score"] == 1 and result["validated"]
    assert RunFolder(run.folder / "run").state(result).files() == checkout_work.state.files()
    assert result["agent"] == "cli:small_agent/some-model"
    turns = len(commands)
    assert (result["turns"], result["prompt_tokens"]) == (turns, 100 * turns)
    assert (result["cached_tokens"], result["completion_tokens"]) == (60 * turns, 7 * turns)
    assert result["cost_usd"] == pytest.approx(COST * turns)
    assert run.outputs[1] == "10 catalog.txt\n" and "checkout.stripe.com" in run.outputs[2]
    shown = contents(run.trajectory)["steps"]
    assert sum(each["reward"] for step in shown for each in step["results"]) == pytest.approx(1)


def test_an_edit_after_the_last_trial_is_not_validated(run):
    assert not run(MAKE_A_CUSTOMER, "touch app.py")["validated"]


def test_a_failed_webhook_is_tried_again_six_calls_later(run):
    serve = (
        "python -m http.server 4242 &>/tmp/log & "
        "until curl -so /dev/null localhost:4242; do sleep 0.1; done"
    )
    result = run(f"{MAKE_A_CUSTOMER}; sleep 0.5", serve, *["grep -c 'POST /' /tmp/log"] * 5)
    assert "".join(run.outputs[2:]).split() == ["0", "0", "0", "0", "1"]
    assert result["validated"]


def test_a_deploy_kills_what_the_agent_started_but_not_the_agent(run):
    result = run(
        "printf 1 >answer; (setsid sleep 1000 &) &>/dev/null; date +%F",
        "sleep 1000 &>/dev/null & disown; sleep 0.2; pgrep -c sleep; tool deploy | cat | head -1",
        "pgrep -c --runstates RST sleep; date +%F; tool get_task",
    )
    days = [f"{datetime.fromtimestamp(time, UTC):%F}" for time in (START, START + MONTH)]
    assert run.outputs[:2] == [f"{days[0]}\n", "2\nRound 2 of 3.\n"]
    assert run.outputs[2].startswith(f"0\n{days[1]}\nRound 1 of 3.")
    assert "Round 2 of 3." in run.outputs[2]
    assert (result["score"], result["steps"]) == (pytest.approx(1 / 3), 4)


def test_each_call_moves_the_clock_and_uses_a_step(run):
    result = run(*["date +%s"] * 5, max_steps=3)
    assert (result["end_reason"], result["steps"], result["turns"]) == ("max_steps", 3, 3)
    assert [(int(output) - START) // 10 for output in run.outputs] == [0, 1, 2]
    assert "one of 3 steps" in run.trajectory["steps"][0]["message"]


def test_the_reading_allowance_is_lifted_and_the_result_says_so(run):
    result = run("printf %0900d 0", 'tool search_docs \'{"query": "refund"}\'', max_output=500)
    assert len(run.outputs[0]) == 900
    assert (result["lifted_allowance"], "max_output" in result) == (500, False)
    assert result["output"] >= 900
    assert "does not hold for you" in run.trajectory["steps"][0]["message"]


def test_the_tool_command_says_how_to_mend_a_call(run):
    run("tool read_doc nonsense", "tool read_doc", 'tool bash \'{"command": "ls"}\'; echo $?')
    assert "not valid JSON" in run.outputs[0]
    assert "'doc_id' is a required property" in run.outputs[1]
    assert run.outputs[2] == "Use your own shell and editor for that.\n1\n"


@pytest.mark.parametrize(
    ("options", "last", "ending"),
    [
        ({"token_limit": 200}, "true", "token_limit"),
        ({"time_limit": 5}, "sleep 1000", "time_limit"),
        ({}, "kill -9 $PPID", "crashed"),
    ],
)
def test_an_episode_that_is_cut_short_is_graded(run, options, last, ending):
    result = run("printf 1 >answer; tool deploy", last, "ls", agent=run.agent(**options))
    assert (result["end_reason"], result["score"]) == (ending, pytest.approx(1 / 3))
    assert result["turns"] == 2


def test_requests_that_make_no_call_are_limited_too(run):
    ask = "while :; do curl -s -d {} $AGENT_MODEL_URL/v1/chat/completions; done"
    result = run(agent=run.agent(ask), max_steps=1)
    assert (result["end_reason"], result["turns"], result["score"]) == ("request_limit", 10, 0)


def test_the_cap_on_a_runs_cost_stops_a_program(run):
    with pytest.raises(CapReached):
        run("ls", "ls", "ls", agent=run.agent(prices=PRICES), max_cost=1.5 * COST)
    assert len(run.model.requests) == 2
    assert RunFolder(run.folder / "run").results() == []


def test_an_env_is_as_usual_for_the_next_agent(run):
    with gymnasium.make(run.env) as env:
        play(env, run.agent(), 0)
        assert play(env, baselines.noop, 0).trajectory["extra"]["score"] == 0
        env.reset(seed=0)
        seen = env.step({"name": "bash", "arguments": {"command": "ls -A ~ | wc -l"}})[0]
        assert seen["terminal"] == "0"
        with pytest.raises(SetupError, match="without the agent's program"):
            run.agent()(env)


def test_a_program_that_no_registry_has_is_copied_in(run, tmp_path):
    program = tmp_path / "bin/mine"
    program.parent.mkdir()
    program.write_text(
        "#!/bin/sh\ncurl -s -d {} $AGENT_MODEL_URL/v1/chat/completions >/dev/null\n"
        "touch $0 2>&1; exit 0"
    )
    program.chmod(0o700)
    lines = {"apis": ["chat"], "executable": "bin/mine", "script": "$AGENT_FOLDER/program"}
    (file := tmp_path / "mine.toml").write_text(
        "\n".join(f"{key} = {json.dumps(value)}" for key, value in lines.items())
    )
    result = run(agent=CodingAgent(file, "some-model", base_url=f"{run.model.root}/v1"))
    assert (result["turns"], result["end_reason"]) == (1, "submitted")
    assert "cannot touch '/opt/agent/program'" in run.printed


@pytest.mark.acceptance
def test_episodes_run_side_by_side_on_ray(run, checkout_work, as_command):
    import ray

    commands = [as_command(*call) for call in checkout_work.calls]
    easy = {"env": "StripeCheckoutGym-v0", "difficulty": "easy", "pages": 1}
    try:
        run(*commands, agent=run.agent(prices=PRICES), workers=1, runs=2, max_cost=1, **easy)
    finally:
        ray.shutdown()
    assert [result["score"] for result in RunFolder(run.folder / "run").results()] == [1, 1]
    assert len((run.folder / "run/spending.jsonl").read_text().splitlines()) == 2 * len(commands)
