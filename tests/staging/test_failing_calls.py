import pytest

from stripe_gym.simulator import Account
from stripe_gym.task import call

PAYMENT = (
    "amount=900&currency=usd&confirm=true&payment_method=pm_card_visa&return_url=https://a.test"
)


def pay(key="a", port=4242):
    return f"curl -s localhost:{port}/v1/payment_intents -H 'Key: {key}' -d '{PAYMENT}'"


@pytest.mark.parametrize(
    ("how", "answers", "charges"),
    [
        ("429", "429 200 200", [0, 1, 2]),
        ("500", "500 200 200", [0, 1, 2]),
        ("saved-500", "500 500 200", [0, 0, 1]),
        ("saved-500-after", "500 500 200", [1, 1, 2]),
        ("lost-answer", "lost 200 200", [1, 1, 2]),
        ("blackout", "lost lost lost", [1, 1, 1]),
        ("delayed", "lost 200 200", [0, 1, 2]),
    ],
)
def test_a_fault_strikes_a_call_its_retry_and_another_as_a_graders_does(
    stage, how, answers, charges
):
    assert stage.sh(f"staging fail money {how}") == f"Armed: money {how}"
    seen = [(stage.sh(pay(key)), len(stage.all("charge"))) for key in "aab"]
    assert seen == list(zip(answers.split(), charges, strict=True))
    assert f"money {how}: struck 1 of 1" in stage.sh("staging status")
    assert stage.sh(f"staging mend; {pay('c')}") == "Mended.\n200"


def test_a_fault_waits_for_its_call_and_its_customer(stage):
    one, other = (stage.post("customers")["id"] for _ in "12")
    stage.sh(f"staging fail 'post /v1/customers/*' 500 --skip 1 --times 2 --about {one}")
    calls = enumerate([other, one, other, one, one, one])
    updates = (f"curl -s localhost:4242/v1/customers/{who} -H 'Key: {n}' -d ''" for n, who in calls)
    assert stage.sh("; ".join([pay(), *updates])).split() == [*["200"] * 4, "500", "500", "200"]


@pytest.mark.parametrize(("how", "charges"), [("kill-before", 0), ("kill-after", 1)])
def test_a_kill_takes_every_server_and_spares_the_shell(stage, how, charges):
    script = f"""sleep 300 & bash up 4243; staging fail money {how} >/dev/null
        {pay()} || echo died; curl -s localhost:4243 || echo other died
        kill -0 $! && echo spared"""
    assert stage.sh(script) == "died\nother died\nspared"
    assert len(stage.all("charge")) == charges
    assert stage.sh(f"bash up 4242 4243; {pay()}; staging kill") == "200\nProcesses killed: 2"
    assert len(stage.all("charge")) == 1


@pytest.mark.parametrize(("how", "meanwhile"), [("hold", 1), ("hold-answer", 2)])
def test_a_second_request_overtakes_a_held_one(stage, how, meanwhile):
    script = f"staging fail money {how} >/dev/null; {pay()} >first & staging caught; {pay('b')}"
    assert stage.sh(f"{script}; cat first") == "Held calls: 1\n200"
    assert len(stage.all("charge")) == meanwhile
    released = stage.sh("staging release; until [ -s first ]; do sleep 0.02; done; cat first")
    assert (released, len(stage.all("charge"))) == ("Calls released: 1\n200", 2)


def test_a_hold_can_end_by_itself(stage):
    assert stage.sh(f"staging fail any hold --seconds 1 >/dev/null; {pay()}") == "200"


def test_a_call_that_is_held_at_the_end_never_arrives(stage):
    stage.sh(f"staging fail money hold; {pay()} & staging caught")
    stage.env.step(call("submit"))
    assert not Account.from_json(stage.env.final_state.account).has("charge")


def test_the_sdk_retries_a_lost_answer_and_makes_one_object(stage):
    client = f"stripe.StripeClient({stage.account.secret_key!r}, max_network_retries=1)"
    script = f"import stripe; print({client}.v1.customers.create().id)"
    made = stage.sh(f'staging fail any lost-answer >/dev/null; python -c "{script}"')
    assert [each["id"] for each in stage.all("customer")] == [made]
    assert "struck 1 of 1" in stage.sh("staging status")
