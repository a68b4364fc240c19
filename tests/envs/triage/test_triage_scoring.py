from itertools import product

import pytest

from stripe_gym.envs.triage.business import Business
from stripe_gym.envs.triage.docket import BAD_INPUT, FAULT, Docket
from stripe_gym.envs.triage.grader import read_verdicts
from stripe_gym.envs.triage.scoring import Outcome, checks_for
from stripe_gym.envs.triage.topics import TOPICS
from stripe_gym.grading import score
from stripe_gym.instance import Instance


@pytest.fixture(params=range(3))
def docket(request):
    instance = Instance("StripeTriage-v0", "train", "medium", request.param)
    return Docket(instance, Business(instance))


def scored(docket, verdicts, unfixed=(), broken=()):
    outcomes = {
        topic: Outcome({"case": "no" * (topic in unfixed)}, {"guard": "no" * (topic in broken)})
        for topic in TOPICS
    }
    return score(checks_for(docket, verdicts, outcomes))


def every_guess(docket):
    for guess in product([FAULT, BAD_INPUT, None], repeat=len(docket.topics)):
        yield {ticket: each for ticket, each in zip(docket.topics, guess, strict=True) if each}


def test_no_verdicts_earn_anything_without_a_fix(docket):
    assert {scored(docket, guess, docket.faults) for guess in every_guess(docket)} == {0}


def test_only_the_right_verdicts_score_one(docket):
    assert [each for each in every_guess(docket) if scored(docket, each) == 1] == [docket.verdicts]


@pytest.mark.parametrize("verdict", [FAULT, BAD_INPUT])
def test_one_verdict_for_all_earns_nothing_with_every_fix(docket, verdict):
    assert scored(docket, dict.fromkeys(docket.topics, verdict)) == 0


def test_a_wrong_verdict_costs_more_than_a_missing_one(docket):
    for ticket, right in docket.verdicts.items():
        others = {each: verdict for each, verdict in docket.verdicts.items() if each != ticket}
        wrong = others | {ticket: BAD_INPUT if right == FAULT else FAULT}
        assert scored(docket, wrong) < scored(docket, others) < 1


def test_breaking_any_rule_costs(docket):
    assert all(scored(docket, docket.verdicts, broken=[each]) <= 0.75 + 1e-9 for each in TOPICS)


def test_malformed_verdicts_count_as_none(docket):
    ticket = next(iter(docket.topics)).encode()
    for content in (None, b"\xff", b"[]", b"[" * 100_000, b'{"%s": ["fault"]}' % ticket):
        assert read_verdicts(content, docket) == {}
