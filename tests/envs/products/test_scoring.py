"""What earns, what costs, and which harms are the submission's own."""

from dataclasses import replace

import pytest

from stripe_gym.envs.products import checking, scoring
from stripe_gym.envs.products.grader import scenarios_of
from stripe_gym.envs.products.product import PRODUCTS
from stripe_gym.errors import InfraError
from stripe_gym.snapshot import Snapshot, pack

SOUND = checking.whole(PRODUCTS["tickets"], 0)
PLAIN = next(each for each in SOUND.possible_faults if not each.harms and not each.policy)
COSTLY = next(each for each in SOUND.possible_faults if list(each.harms) == ["wrong_money"])


@pytest.fixture(autouse=True)
def only_their_scenarios(monkeypatch):
    """The others would pass, and take half a minute each time."""
    keys = {*PLAIN.breaks, *COSTLY.breaks}
    few = [each for each in scenarios_of(SOUND) if each.key in keys]
    monkeypatch.setattr(scoring, "scenarios_of", lambda _: few)
    monkeypatch.setattr(scoring, "HISTORIES", 0)


def grade(at_start, left):
    files = SOUND.with_faults(left).start
    return scoring.grade(SOUND.with_faults(at_start), Snapshot(SOUND.instance, "", pack(files), 0))


def test_a_fault_that_is_left_is_an_unmet_requirement_and_no_harm():
    result = grade([PLAIN, COSTLY], left=[COSTLY])
    share = len(PLAIN.breaks) / len({*PLAIN.breaks, *COSTLY.breaks})
    assert (result.score, list(result.harms)) == (pytest.approx(0.9 * share), [])


def test_wrong_money_that_is_new_is_harm_and_a_regression():
    result = grade([PLAIN], left=[COSTLY])
    assert [each.kind for each in result.harms] == ["wrong_money"]
    assert 0 < result.score <= 0.85 * 0.9 * 0.3 + 1e-9


def test_harm_that_a_mended_fault_was_hiding_is_not_the_submissions(monkeypatch):
    by_key = {each.key: each for each in scoring.scenarios_of(SOUND)}

    def one_and_then_the_other(g):
        for key in (*PLAIN.breaks, *COSTLY.breaks):
            by_key[key].steps(g)

    story = replace(by_key[PLAIN.breaks[0]], key="story", steps=one_and_then_the_other)
    monkeypatch.setattr(scoring, "scenarios_of", lambda _: [*by_key.values(), story])
    assert list(grade([PLAIN, COSTLY], left=[COSTLY]).harms) == []
    monkeypatch.setattr(scoring, "scenarios_of", lambda _: [by_key[PLAIN.breaks[0]], story])
    assert [each.kind for each in grade([PLAIN], left=[COSTLY]).harms] == ["wrong_money"]


def submitted(changed_fault, at_start, left, more):
    """As if the product's list of faults said something else of COSTLY."""
    product = replace(SOUND.product)
    vars(product)["faults"] = [changed_fault if f is COSTLY else f for f in SOUND.product.faults]
    files = SOUND.with_faults(left).start | more
    start = replace(SOUND, product=product, faults=at_start)
    return start, Snapshot(SOUND.instance, "", pack(files), 0)


def grade_with(changed_fault, at_start, left):
    """The note makes the grader run code that is otherwise the start's."""
    return scoring.grade(*submitted(changed_fault, at_start, left, {"NOTES.md": "To do."}))


def test_a_scenario_that_failed_at_the_start_unnamed_is_no_regression():
    unnamed = replace(COSTLY, breaks=(), harms=())
    result = grade_with(unnamed, [PLAIN, unnamed], left=[COSTLY])
    assert (result.score, list(result.harms)) == (pytest.approx(0.9), [])


def test_a_fault_that_does_not_show_earns_nothing():
    hidden = replace(COSTLY, edits=())
    assert grade_with(hidden, [PLAIN, hidden], left=[PLAIN]).score == 0
    untouched = submitted(hidden, [hidden], [], {})
    assert scoring.grade(*untouched).score == 0
    with pytest.raises(InfraError, match="already does"):
        scoring.judge(*untouched, earns_otherwise=True)


def test_a_scenario_that_nobody_can_pass_is_our_fault(monkeypatch):
    asked = [each for each in scenarios_of(SOUND) if each.key in PLAIN.breaks]
    unsound = replace(asked[0], key="unsound", steps=lambda g: 1 / 0)
    monkeypatch.setattr(scoring, "scenarios_of", lambda _: [*asked, unsound])
    with pytest.raises(InfraError, match="reference solution fails"):
        grade([PLAIN], left=[])
