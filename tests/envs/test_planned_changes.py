"""The seeds of `StripeIncident-v0` that are a planned change."""

from collections import Counter

import pytest

from stripe_gym.audit import audit
from stripe_gym.envs.incident.task import IncidentTask, kind_of
from stripe_gym.envs.products.grader import scenarios_of
from stripe_gym.instance import SPLITS, Instance

INCIDENT = "StripeIncident-v0"

every_change = pytest.mark.parametrize("kind", ["repricing", "upgrade"])
every_split = pytest.mark.parametrize("split", SPLITS)


def instance(split, seed, **settings):
    return Instance(INCIDENT, split, "hard", seed, settings)


def breaches(findings):
    return {each.submission.name: each.breaches for each in findings if each.breaches}


@every_split
@pytest.mark.parametrize("settings", [{}, {"level": 4}, {"product": "subscriptions"}])
def test_about_one_seed_in_five_is_a_planned_change(split, settings):
    kinds = [kind_of(instance(split, seed, **settings)) for seed in range(1000)]
    counts = Counter(kinds)
    assert kinds[:6] == ["faults"] * 6
    assert 70 < counts["repricing"] < 130 and 70 < counts["upgrade"] < 130


@pytest.mark.parametrize("settings", [{"level": 3}, {"product": "marketplace"}, {"kind": "faults"}])
def test_these_have_only_faults(settings):
    assert {kind_of(instance("train", seed, **settings)) for seed in range(200)} == {"faults"}


@every_change
def test_a_product_without_the_change_is_refused(kind):
    with pytest.raises(ValueError, match="needs the product subscriptions, not marketplace"):
        IncidentTask(instance("train", 0, kind=kind, product="marketplace"))


@every_change
@every_split
def test_any_company_has_the_change_to_make(kind, split):
    for seed in range(8):
        task = IncidentTask(instance(split, seed, kind=kind))
        own = task.installation
        assert task.info == {"level": 10, "product": "subscriptions", "kind": kind}
        assert (
            "config/business.json" if kind == "repricing" else "core/gateway.py"
        ) in task.changes
        assert set(own.faults[0].breaks) <= {each.key for each in scenarios_of(own)}


@pytest.mark.acceptance
@pytest.mark.timeout(3600)
@every_change
@every_split
def test_both_solutions_score_one_and_doing_nothing_zero(kind, split):
    arguments = {"kind": kind, "split": split, "level": 4, "concurrency": 1}
    findings = audit(INCIDENT, (0, 1), only=lambda e: e.kind in ("oracle", "no-op"), **arguments)
    assert [list(each.scores.values()) for each in findings] == [[1, 1], [1, 1], [0, 0], [0, 0]]


@pytest.mark.acceptance
@pytest.mark.timeout(7200)
@every_change
def test_the_audit_is_clean_at_the_top_level(kind):
    findings = audit(INCIDENT, kind=kind, level=10, concurrency=1)
    assert breaches(findings) == {}
    assert sum(each.submission.kind == "mutant" and bool(each.scores) for each in findings) >= 5
