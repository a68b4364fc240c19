import random
import re

from stripe_gym.staging.arguments import COMMANDS, HELP, MAX_WAIT_SECONDS, duration, spell
from stripe_gym.task import call

REFUSAL = "staging: there is no staging environment here."
MISTAKES = {
    "nothing": "invalid choice: 'nothing'",
    "webhooks": "required",
    "wait 3": "such as 90s",
    "wait 401d": "up to 400d",
    "wait -- -1d": "such as 90s",
    "fail /v1/refunds 500": "A call is like 'POST /v1/refunds'",
    "fail 'POST /v1/refund' 500": "The API has no call like 'POST /v1/refund'",
    "fail money 503": "invalid choice: '503'",
    "fail money 500 --times 0": "from 1 to 1000",
    "fail money 500 --seconds 2": "Only hold",
    "fail money 500 --about cus_0": "nothing with the id 'cus_0'",
    "webhooks subscribe charge.refund": "no event type 'charge.refund'",
    "webhooks release evt_0": "No held event",
    "webhooks resend evt_0": "No such event",
    "pay cs_test_0": "nothing with the id 'cs_test_0'",
    "dispute open $'\\xff'": "nothing with the id",
    "pay $(printf %070000d 0)": "over 60,000 bytes",
}


def test_the_help_is_short_and_names_every_command(stage):
    assert stage.sh("staging --help") == stage.sh("staging") == HELP and len(HELP) < 2000
    assert {word for each in COMMANDS for word in each.split()} <= set(re.findall(r"\w+", HELP))


def test_bad_input_is_named_and_changes_nothing(stage):
    for arguments, reason in MISTAKES.items():
        said = stage.sh(f"staging {arguments}")
        assert said.startswith("staging: ") and said.endswith("[exit status 1]") and reason in said
    assert len(stage.sh("staging status").splitlines()) == 1


def test_an_object_of_the_wrong_kind_is_refused_by_every_command(stage):
    customer = stage.post("customers")["id"]
    acts = [each for each in COMMANDS if each == "pay" or (" " in each and "webhooks" not in each)]
    for command in acts:
        said = stage.sh(f"staging {command} {customer} {'x' if 'require' in command else ''}")
        assert customer in said and said.endswith("[exit status 1]"), command


def test_durations_are_read_as_they_are_written():
    rng = random.Random(0)
    for seconds in (0, MAX_WAIT_SECONDS, *(rng.randrange(MAX_WAIT_SECONDS) for _ in range(200))):
        assert duration(spell(seconds)) == seconds


def test_other_envs_refuse(player):
    before = player.env.unwrapped._episode.account.now
    assert player.sh("staging wait 3d") == f"{REFUSAL}\n[exit status 1]"
    assert player.env.unwrapped._episode.account.now == before + 10


def test_grading_refuses(stage):
    (check,) = stage.env.step(call("submit"))[-1]["checks"]
    assert not check["passed"] and REFUSAL in check["detail"]
