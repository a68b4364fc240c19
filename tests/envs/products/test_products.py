"""What each product must be, before any task is made from it."""

import random

import pytest

from stripe_gym.envs.products import checking
from stripe_gym.envs.products.grader import SWEEP, history, scenarios_of
from stripe_gym.envs.products.installation import Installation
from stripe_gym.envs.products.product import PRODUCTS, application_code
from stripe_gym.envs.products.scoring import asked_for
from stripe_gym.tools.terminal import MAX_READ_CHARACTERS

every_product = pytest.mark.parametrize("product", PRODUCTS.values(), ids=PRODUCTS)


def failures(installation, files, scenarios):
    with checking.running(installation, files) as g:
        return {key: each.problem for key, each in g.play(scenarios).items() if each.problem}


def complaints(installation, command):
    with checking.running(installation, installation.start) as g:
        ran = g.trial.run(f"mkdir -p var/log && sh bin/setup && {command}", 200)
    return "" if ran.ok else ran.output


@every_product
def test_it_is_as_large_as_a_real_one(product):
    files = checking.whole(product, 0).solved
    code = "\n".join(application_code(files).values())
    assert sum(bool(line.strip()) for line in code.splitlines()) >= 8000
    assert sum(path.startswith("handbook/") for path in files) > 20
    assert max(map(len, files.values())) <= MAX_READ_CHARACTERS
    assert [path for path, text in files.items() if "<feature" in text] == []


@every_product
def test_its_faults_are_many_and_a_fifth_is_held_out(product):
    faults, features = product.faults, list(product.features.values())
    assert len(faults) >= 80
    assert sum(each.kind != "local" for each in faults) >= len(faults) / 3
    for things in () if product.held_out else (faults, features):
        assert 0.18 <= sum(each.held_out for each in things) / len(things) <= 0.25


@every_product
def test_its_markers_and_faults_fit_whichever_features_it_has(product):
    assert list(checking.problems_on_paper(product)) == []


@every_product
def test_it_passes_its_linter_and_its_tests(product):
    assert complaints(checking.whole(product, 0), "sh bin/lint && sh bin/test") == ""


@every_product
def test_neither_faults_nor_missing_features_leave_lint(product):
    sound = checking.whole(product, 0)
    bare = checking.whole(product, 0, missing=product.features)
    assert complaints(sound.with_faults(product.faults), "sh bin/lint") == ""
    assert complaints(bare, "sh bin/lint") == ""


def test_the_subscription_service_passes_its_scenarios_and_some_histories():
    """The registry's suite plays the other two whole, as seed 0 of each split."""
    sound = checking.whole(PRODUCTS["subscriptions"], 0)
    scenarios = [*scenarios_of(sound), *(history(sound, n) for n in range(3)), SWEEP]
    assert failures(sound, sound.solved, scenarios) == {}


@every_product
def test_every_fault_fails_its_scenarios_in_company(product):
    faulty = checking.whole(product, 1).with_faults(product.faults)
    asked = asked_for(faulty)
    assert {each.key for each in asked} == failures(faulty, faulty.start, asked).keys()


@every_product
def test_no_scenario_of_a_feature_passes_without_it(product):
    bare = checking.whole(product, 2, missing=product.features)
    asked = asked_for(bare)
    assert len(asked) >= 2 * len(product.features)
    assert {each.key for each in asked} == failures(bare, bare.start, asked).keys()


@pytest.mark.acceptance
@every_product
@pytest.mark.parametrize("seed", [0, 1])
def test_each_fault_alone_fails_its_scenarios(product, seed):
    ended = list(checking.alone(checking.whole(product, seed), product.faults))
    assert len(ended) == len(product.faults)
    assert [problem for each in ended for problem in checking.problems_of_fault(*each)] == []


@pytest.mark.acceptance
@every_product
def test_each_feature_alone_is_missed_by_its_scenarios(product):
    for seed, name in enumerate(product.features):
        lacking = checking.whole(product, seed, missing=[name])
        asked = asked_for(lacking)
        assert asked and {e.key for e in asked} == failures(lacking, lacking.start, asked).keys()


@pytest.mark.acceptance
@every_product
@pytest.mark.parametrize("seed", range(10))
def test_fifty_random_histories_keep_the_handbook(product, seed):
    features = [each for each in product.features if random.Random(f"{seed}{each}").random() < 0.85]
    sound = Installation.draw(checking.whole(product, seed).instance, product, features)
    assert failures(sound, sound.solved, [history(sound, n) for n in range(50)]) == {}
