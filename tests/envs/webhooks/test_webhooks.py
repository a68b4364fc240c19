import ast

import pytest

from stripe_gym.envs.webhooks.business import HELD_OUT, RULES, Business
from stripe_gym.envs.webhooks.cheats import MUTANTS
from stripe_gym.envs.webhooks.grader import members, orders, senders
from stripe_gym.envs.webhooks.solution import solution_files
from stripe_gym.envs.webhooks.task import WebhooksTask
from stripe_gym.instance import DIFFICULTIES, SPLITS, Instance
from stripe_gym.snapshot import Snapshot, pack


def instance(split="train", difficulty="hard", seed=0):
    return Instance("StripeWebhooks-v0", split, difficulty, seed)


@pytest.mark.parametrize("split", SPLITS)
def test_only_the_test_split_has_a_held_out_pair(split):
    drawn = [Business(instance(split, seed=seed)).rules for seed in range(50)]
    has_pair = {any({*pair} <= rules for pair in HELD_OUT) for rules in drawn}
    assert has_pair == {split == "test"}
    assert set().union(*drawn) >= {*RULES}


def test_a_story_comes_after_those_that_it_needs():
    stories = orders.STORIES + senders.STORIES + members.STORIES
    assert len({story.name for story in stories}) == len(stories)
    for position, story in enumerate(stories):
        assert all(needed in stories[:position] for needed in story.needs)
        assert all({*needed.rules} <= {*story.rules} for needed in story.needs)


def test_a_database_without_its_tables_scores_nothing():
    task = WebhooksTask(instance())
    files = {**task.files, "scripts/reset_db.sh": "true\n"}
    checks = task.grade(Snapshot(instance(), task.account.to_json(), pack(files), 1))
    assert not any(check.passed for check in checks)
    assert checks[0].detail.startswith("the database refused")


@pytest.mark.acceptance
@pytest.mark.parametrize("split", SPLITS)
@pytest.mark.parametrize("difficulty", DIFFICULTIES)
def test_a_hundred_seeds_give_different_tasks_and_valid_programs(split, difficulty):
    workspaces, applied = set(), set()
    for seed in range(100):
        task = WebhooksTask(instance(split, difficulty, seed))
        first = solution_files(task)
        for files in (task.files, first, solution_files(task, "second")):
            for path in (path for path in files if path.endswith(".py")):
                ast.parse(files[path], path)
        workspaces.add((task.files["schema.sql"], task.files["docs/webhooks.md"]))
        applied |= {mutant for mutant in MUTANTS if mutant.old in "".join(first.values())}
    assert len(workspaces) >= 95
    assert applied == {*MUTANTS}
