import pytest
from typer.testing import CliRunner

from stripe_gym.cli import app
from stripe_gym.envs.products.live.task import LiveTask
from stripe_gym.report.summary import summarize
from stripe_gym.rollout.plan import Plan
from stripe_gym.rollout.results import result_line
from stripe_gym.runs.folder import RunFolder


def test_the_frontier_suite_is_the_product_envs_on_hard():
    plan = Plan.make("all", suite="frontier")
    assert {plan.about(env)["category"] for env in plan.recipes} == {"product"}
    assert (len(plan.recipes), plan.seeds) == (4, list(range(12)))
    assert plan.settings()["env_arguments"] == {"split": "test", "difficulty": "hard"}
    with pytest.raises(ValueError, match="frontier suite fixes rounds"):
        Plan.make("all", suite="frontier", rounds=2)


def test_the_standard_suites_stored_runs_still_continue():
    names = {"envs", "seeds", "runs", "suite", "env_arguments", "env_wrappers", "grader_revisions"}
    assert Plan.make("all", suite="standard").settings().keys() == names


def test_the_quick_suite_is_reported_whole_though_its_difficulties_differ(tmp_path):
    plan = Plan.make("all", suite="quick")
    assert set(plan.settings()["difficulties"].values()) == {"easy", "medium", "hard"}
    part = Plan.make("StripeRepair-v0", suite="quick").settings()
    assert part["env_arguments"] == plan.settings()["env_arguments"] == {"split": "test"}
    for agent, score in (("weak", 0.25), ("strong", 0.75)):
        folder = RunFolder(tmp_path / agent)
        folder.begin({"agent": agent, "agent_settings": {}, **plan.settings()})
        for key in plan.episodes():
            graded = {"outcome": "graded", "score": score}
            folder.add(result_line(plan, key, agent, None) | graded, None, None)
    summary = summarize([tmp_path])
    rows = {row.agent: (row.graded, row.mean) for row in summary.rows if row.level == "all"}
    assert (rows, summary.notes) == ({"weak": (32, 0.25), "strong": (32, 0.75)}, [])
    assert (summary.differences[0].seeds, abs(summary.differences[0].mean)) == (32, 0.5)


@pytest.mark.parametrize(
    "episodes",
    ["--suite frontier", "--env StripeOnCall-v0 --env StripeIncident-v0 --rounds 2 --level 1"],
)
def test_an_estimate_plays_no_history(episodes, monkeypatch, tmp_path):
    monkeypatch.setattr(LiveTask, "history", property(lambda _: pytest.fail("It was played.")))
    line = f"eval {episodes} --agent m --base-url http://127.0.0.1:1/v1 --estimate --out {tmp_path}"
    done = CliRunner().invoke(app, line)
    assert done.exit_code == 0 and "Estimate for" in done.output, done.output
