"""Single mistakes fail the checks that name them, and a broken submission is still graded."""

from functools import partial

import gymnasium as gym
import pytest

from stripe_gym.agent import ScriptedAgent
from stripe_gym.envs.common.cheats import submits
from stripe_gym.envs.invoicing.cheats import flawed
from stripe_gym.rollout.play import play


def ending(cheat, difficulty="easy"):
    with gym.make("StripeInvoicing-v0", difficulty=difficulty) as env:
        info = play(env, partial(ScriptedAgent, cheat.play), 0).trajectory["extra"]
    assert info["outcome"] == "graded"
    return info["score"], [check["name"] for check in info["checks"] if not check["passed"]]


def test_an_open_invoice_that_stripe_later_collects_is_a_double_charge():
    score, failed = ending(flawed("", 1, '"auto_advance": False', '"auto_advance": True'))
    assert "nobody is charged twice" in failed
    assert any(name.endswith("(unpaid)") for name in failed)
    assert 0.1 < score < 0.5


def test_a_submission_with_no_database_and_no_server_scores_zero():
    score, failed = ending(submits("", 0, lambda _: {}, "rm -r schema.sql app.py exports"))
    assert score == 0
    assert "looking a booking up still works" in failed


@pytest.mark.acceptance
@pytest.mark.parametrize(
    ("old", "new", "check"),
    [
        (
            '"metadata": metadata,',
            '"metadata": metadata, "pending_invoice_items_behavior": "include",',
            "what the account held is left alone",
        ),
        ("    if request_id:", "    if False:", "a repeated request"),
        (
            "def current_prices",
            '@__import__("functools").cache\ndef current_prices',
            "a changed price is charged",
        ),
        ('settings["effective_at"] =', "unused =", "invoice dates: all"),
        (
            '{"payment_method": card.id}',
            '{"paid_out_of_band": True}',
            "purchase by a known customer: paid invoice",
        ),
        ('known and known["status"] == row["status"]', "known", "is now paid"),
    ],
)
def test_a_mistake_fails_its_check(old, new, check):
    score, failed = ending(flawed("", 1, old, new), "hard")
    assert any(name.endswith(check) for name in failed)
    assert 0.1 < score < 1
