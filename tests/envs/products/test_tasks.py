"""How tasks are drawn from the products."""

import runpy
from collections import Counter
from functools import partial
from pathlib import Path

import gymnasium as gym
import pytest

from stripe_gym import baselines
from stripe_gym.agent import ScriptedAgent
from stripe_gym.envs.common.steps import write_files
from stripe_gym.envs.feature.task import FeatureTask
from stripe_gym.envs.products.product import PRODUCTS, application_code
from stripe_gym.envs.products.scoring import asked_for
from stripe_gym.envs.products.solving import write_solution
from stripe_gym.envs.repair.task import LEVELS, RepairTask
from stripe_gym.instance import SPLITS, Instance
from stripe_gym.rollout.play import play
from stripe_gym.task import call

REPAIR, FEATURE = "StripeRepair-v0", "StripeFeature-v0"
TASKS = {REPAIR: RepairTask, FEATURE: FeatureTask}
ENV_PAGES = str(Path(__file__).parents[3] / "scripts/env_pages.py")

both_envs = pytest.mark.parametrize("env_id", TASKS)
every_split = pytest.mark.parametrize("split", SPLITS)


def drawn(env_id, split="train", seed=0, **settings):
    return TASKS[env_id](Instance(env_id, split, "hard", seed, settings))


def work_of(task):
    company, faults = task.installation.company, task.installation.faults
    return task.info["product"], frozenset(f.name for f in faults), company.features - company.built


def ending(env, script, seed=0):
    return play(env, partial(ScriptedAgent, script), seed).trajectory["extra"]


@both_envs
@every_split
@pytest.mark.parametrize(
    ("seeds", "least"), [(60, 60), pytest.param(1000, 950, marks=pytest.mark.acceptance)]
)
def test_seeds_give_distinct_work(env_id, split, seeds, least):
    assert len({work_of(drawn(env_id, split, seed)) for seed in range(seeds)}) >= least


@every_split
@pytest.mark.parametrize("level", LEVELS)
def test_a_level_has_its_faults_and_no_rewrite_mends_over_a_fifth(split, level):
    for seed in range(6):
        task = drawn(REPAIR, split, seed, level=level)
        faults = task.installation.faults
        assert len(faults) in LEVELS[level].faults
        assert task.text.count("\nTicket ") == LEVELS[level].tickets
        groups = Counter(group for each in faults for group in (each.family, *each.paths))
        assert max(groups.values()) <= max(len(faults) // 5, 1)
        assert (faults[0].paths[0] in task.text) == (level == 1)


@both_envs
def test_train_shows_nothing_that_is_held_out_and_test_always_does(env_id):
    for seed in range(12):
        for split in SPLITS:
            own = drawn(env_id, split, seed, level=seed % 10 + 1).installation
            company, features = own.company, own.product.features
            shown = company.features if split == "train" else company.features - company.built
            things = [own.product, *own.faults, *(features[name] for name in shown)]
            assert any(each.held_out for each in things) == (split == "test")


def test_the_held_out_product_is_refused_in_train():
    with gym.make(REPAIR, product="tickets") as env, pytest.raises(ValueError, match="split="):
        env.reset(seed=0)


@both_envs
def test_the_top_level_cannot_be_read_whole(env_id):
    for name in PRODUCTS:
        task = drawn(env_id, "test", product=name)
        assert task.max_output < sum(map(len, application_code(task.files).values()))
        assert f"{task.max_output:,} characters" in task.text
        assert len(asked_for(task.installation)) >= 15


@both_envs
def test_the_workspace_tells_nothing_of_its_faults(env_id):
    for name in PRODUCTS:
        task = drawn(env_id, "test", product=name)
        everything = "\n".join([*task.files, *task.files.values()]).lower()
        assert [w for w in ("stripe_gym", "grader", "<feature") if w in everything] == []


@pytest.mark.acceptance
@both_envs
@every_split
@pytest.mark.parametrize("level", [1, 5, 10])
def test_the_oracle_scores_one_on_ten_seeds(env_id, split, level):
    with gym.make(env_id, split=split, level=level) as env:
        played = [play(env, baselines.oracle, seed).trajectory for seed in range(10)]
    checks = [check for each in played for check in each["extra"]["checks"]]
    assert [each for each in checks if not each["passed"]] == []
    assert all(each["extra"]["score"] == 1 and each["extra"]["validated"] for each in played)
    if level == 1:
        assert max(map(runpy.run_path(ENV_PAGES)["count_tokens"], played)) <= 6000


@pytest.mark.acceptance
@both_envs
@pytest.mark.parametrize("product", PRODUCTS)
def test_another_seeds_solved_code_fails_even_under_these_settings(env_id, product):
    def paste(task, _):
        other = drawn(env_id, "test", 1, product=product).installation.solved
        own = (".env", "config/business.json")
        yield from write_files(
            {p: text for p, text in other.items() if p not in own and text != task.files.get(p)}
        )
        yield call("submit")

    with gym.make(env_id, split="test", product=product, max_steps=1000) as env:
        assert not ending(env, paste)["success"]


@every_split
def test_the_edits_of_a_level_one_solution_give_the_right_code(split):
    for seed in range(15):
        task = drawn(FEATURE, split, seed, level=1)
        files = dict(task.files)
        for action in write_solution(task):
            given = action["arguments"]
            if "content" in given:
                files[given["path"]] = given["content"]
            elif "old" in given:
                files[given["path"]] = files[given["path"]].replace(given["old"], given["new"])
        assert files == {**task.files, **task.changes}
