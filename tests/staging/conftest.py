import json
import shlex
from pathlib import Path

import pytest

from stripe_gym.env import StripeEnv
from stripe_gym.task import call


class Stage:
    """An episode with staging. Each `sh` is a step."""

    def __init__(self):
        self.env = StripeEnv("Staged-v0", "staged_env:StagedTask")

    @property
    def account(self):
        return self.env._episode.account

    def sh(self, command):
        return self.env.step(call("bash", command=command))[0]["terminal"]

    def curl(self, path, *fields, seller=None):
        """A POST by hand."""
        words = ["curl", "-s", "-XPOST", f"https://api.stripe.com/v1/{path}"]
        words += ["-u", f"{self.account.secret_key}:", *(f"-d{each}" for each in fields)]
        return shlex.join(words + (["-H", f"Stripe-Account: {seller}"] if seller else []))

    def post(self, path, *fields, seller=None):
        brief = "jq -c '{id, url, error, latest_charge, payment_method}'"
        made = json.loads(self.sh(f"{self.curl(path, *fields, seller=seller)} | {brief}"))
        assert not made["error"]
        return made

    def heard(self, column=0):
        lines = self.sh("cat heard 2>/dev/null; rm -f heard").replace("(no output)", "")
        return [line.split()[column] for line in lines.splitlines()]

    def all(self, kind):
        return list(self.account.all(kind))


@pytest.fixture(scope="module")
def module_stage():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(Path(__file__).parent)
        stage = Stage()
        with stage.env:
            yield stage


@pytest.fixture
def stage(module_stage):
    module_stage.env.reset(seed=0)
    module_stage.sh("bash up 4242")
    return module_stage
