import pytest

from stripe_gym.envs.products import scoring


@pytest.fixture
def only_asked_scenarios(monkeypatch):
    """A product's other scenarios take most of a grading, and its oracle's test plays them."""
    every, asked_for = scoring.scenarios_of, scoring.asked_for

    def asked(installation):
        with monkeypatch.context() as unpatched:
            unpatched.setattr(scoring, "scenarios_of", every)
            return asked_for(installation)

    monkeypatch.setattr(scoring, "asked_for", asked)
    monkeypatch.setattr(scoring, "scenarios_of", asked)
    monkeypatch.setattr(scoring, "HISTORIES", 0)
