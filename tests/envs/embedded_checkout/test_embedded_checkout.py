"""What the registry-wide tests leave out: the generator, the policy's reader and the penalties."""

from functools import partial

import gymnasium as gym
import pytest

from stripe_gym.agent import ScriptedAgent
from stripe_gym.envs.common.cheats import submits
from stripe_gym.envs.embedded_checkout.cheats import make_the_code, work
from stripe_gym.envs.embedded_checkout.grader.policy import is_strict
from stripe_gym.envs.embedded_checkout.task import EmbeddedCheckoutTask
from stripe_gym.envs.embedded_checkout.terms import HELD_OUT_PAIR
from stripe_gym.grading.trial import Reply
from stripe_gym.instance import DIFFICULTIES, SPLITS, Instance
from stripe_gym.rollout.play import play

ENV = "StripeEmbeddedCheckout-v0"
VERIFY = (
    'stripe.webhooks.constructEvent(req.body, req.get("stripe-signature"), '
    "process.env.STRIPE_WEBHOOK_SECRET)"
)
TO_THE_CALLER = (
    "await syncSubscription(session.subscription.id);"
    " db.run(`UPDATE {teams} SET {plan} = (SELECT {plan} FROM {teams} WHERE {customer} = ?)"
    " WHERE id = ?`, [session.customer, req.{team}.id]);"
)


@pytest.mark.parametrize(
    ("policy", "strict"),
    [
        ("script-src 'self' https://js.stripe.com https://*.js.stripe.com; frame-src *", True),
        ("default-src 'self' *.stripe.com; style-src 'unsafe-inline'", True),
        ("script-src 'nonce-abc' 'strict-dynamic'", True),
        ("frame-src https://*.stripe.com", False),
        ("script-src 'self' https:", False),
        ("script-src 'self' 'unsafe-inline' https://js.stripe.com", False),
        ("script-src https://js.stripe.com.example.com", False),
        ("script-src 'self'; script-src-elem *", False),
        ("", False),
    ],
)
def test_a_policy_is_strict_if_only_our_scripts_and_stripes_can_run(policy, strict):
    assert is_strict(Reply(200, "", None, [("Content-Security-Policy", policy)])) == strict


@pytest.mark.acceptance
@pytest.mark.parametrize("split", SPLITS)
@pytest.mark.parametrize("difficulty", DIFFICULTIES)
def test_every_seed_gives_its_own_task_that_the_solutions_fit(split, difficulty):
    texts = set()
    for seed in range(100):
        task = EmbeddedCheckoutTask(Instance(ENV, split, difficulty, seed))
        texts.add(task.text)
        assert work("first")(task) and work("second")(task)
        assert (task.terms.rules >= HELD_OUT_PAIR) == (split == "test" and difficulty != "easy")
    assert len(texts) == 100


@pytest.mark.acceptance
@pytest.mark.parametrize(
    ("faults", "harms"),
    [
        (
            [(VERIFY, "JSON.parse(req.body)"), ("return res.status(409)", "if (false) res")],
            {"the webhook still works": "signature", "no team can subscribe twice": "again"},
        ),
        (
            [
                (" && session.customer === req.", "; // req."),
                ("await syncSubscription(session.subscription.id);", TO_THE_CALLER),
            ],
            {"no plan is given away": "forged return"},
        ),
        (
            [('"customer.subscription."', '"customer.subscription.deleted"')],
            {"the webhook still works": "closed the tab"},
        ),
    ],
)
def test_breaking_what_worked_costs(faults, harms):
    def files(task):
        named = [(old, new.format(**task.saas.names)) for old, new in faults]
        return work("first", *named)(task)

    script = submits("broken", 0.75, files, make_the_code).play
    with gym.make(ENV, difficulty="easy") as env:
        ending = play(env, partial(ScriptedAgent, script), 0).trajectory["extra"]
    details = {check["name"]: check["detail"] for check in ending["checks"] if not check["passed"]}
    assert all(words in details[name] for name, words in harms.items())
    assert 0.3 < ending["score"] < 0.75
