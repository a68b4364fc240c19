"""The app that two envs start from works as it is."""

import random

import pytest

from stripe_gym.envs.common.buyers import Buyer
from stripe_gym.envs.common.node import COMMANDS
from stripe_gym.envs.common.paying import checkout_form
from stripe_gym.envs.saas import grading
from stripe_gym.envs.saas.app import Saas
from stripe_gym.grading.trial import Trial
from stripe_gym.instance import SPLITS, Instance
from stripe_gym.snapshot import pack


def test_the_splits_share_no_name_of_a_business_or_a_column():
    train, test = (Saas(Instance("Saas", split, "easy", 0)) for split in SPLITS)
    assert train.business.name != test.business.name
    assert set(train.names.values()).isdisjoint(test.names.values())
    assert all(saas.path("server/billing.js") in saas.files for saas in (train, test))


@pytest.mark.acceptance
@pytest.mark.parametrize("split", SPLITS)
def test_a_new_team_starts_a_trial_and_loses_its_plan_by_cancelling(split):
    saas = Saas(Instance("Saas", split, "easy", 0))
    (signup,), plan = grading.newcomers(saas, 1, random.Random(0)), saas.plans[1]
    with Trial(saas.account, pack(saas.files)) as trial:
        assert grading.launch(trial, saas, reset=True).ok
        assert trial.run(COMMANDS["test"]).ok
        visitor = trial.visitor()
        assert grading.sign_up(visitor, saas, signup)
        assert grading.choose_plan(visitor, saas, plan)
        assert checkout_form(visitor).pay(Buyer())
        row = grading.team_row(trial, saas, signup)
        assert (row.plan, row.status, row.seats) == (plan.code, "trialing", signup.seats)

        trial.stripe.v1.subscriptions.cancel(row.subscription)
        trial.settle()
        assert grading.team_row(trial, saas, signup).plan == saas.names["free"]
        assert grading.harm_to_old_teams(trial, saas) == []

        trial.stripe.v1.subscriptions.cancel(saas.teams[0].subscription)
        trial.settle()
        assert len(grading.harm_to_old_teams(trial, saas)) == 2
