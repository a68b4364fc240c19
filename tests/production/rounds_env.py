"""A task with a production system. Each round earns its share if `answer` holds its number."""

import json
import os
from pathlib import Path
from typing import ClassVar

from stripe_gym.agent import ScriptedAgent
from stripe_gym.errors import InfraError, ToolError
from stripe_gym.grading import Check
from stripe_gym.sandbox import backends
from stripe_gym.simulator import Account, Profile
from stripe_gym.snapshot import Snapshot, pack
from stripe_gym.staging import add_app_endpoint
from stripe_gym.task import call

ENV, TASK = "Rounds-v0", "rounds_env:RoundsTask"
START = 1_830_000_000
MONTH = 30 * 86_400
DEPLOY, SUBMIT = call("deploy"), call("submit", works=True)


def answer(text):
    return call("write_file", path="answer", content=str(text))


SOLUTION = [answer(1), DEPLOY, answer(2), DEPLOY, answer(3), DEPLOY, SUBMIT]


def solve(task, seen):
    """It reads each round's number, so it is right only if it was shown the right things."""
    while "Round" in seen["task"]:
        yield answer(seen["task"].split()[1])
        seen = yield DEPLOY
    yield SUBMIT


def oracle(env):
    return ScriptedAgent(solve, env)


class Production:
    def __init__(self, task, met):
        self.task, self.met = task, met

    @property
    def score_so_far(self):
        return sum(self.met) / self.task.rounds

    def stage(self, sandbox):
        sandbox.replace_folder("var", pack({"var/log": f"month {len(self.met)}\n" * 100}))
        return account_at(len(self.met))

    def run(self, workspace, command, timeout):
        return f"Ran {command}."

    def deploy(self, workspace):
        files = Snapshot(None, "", workspace, 0).files()
        given = {str(path): content for path, content in files.items()}["answer"]
        if given == b"outage":
            raise InfraError("Production is down.")
        if len(self.met) == self.task.rounds:
            raise ToolError("No round is left.")
        self.met = [*self.met, given == b"%d" % (len(self.met) + 1)]
        return self.task.news(len(self.met) + 1)

    def stored(self):
        return {"met.json": json.dumps(self.met).encode(), "var.tar": pack({"var/log": ""})}


def account_at(month):
    account = Account("rounds", START + month * MONTH, Profile("Shop"))
    add_app_endpoint(account, "whsec_" + "7" * 32, ["customer.created"])
    return account


class RoundsTask:
    category = "Test"
    grader_revision = 1
    settings: ClassVar = {"rounds": range(1, 25)}
    production_tools = ("run_in_production", "refresh_staging", "deploy")
    max_steps = 100
    files: ClassVar = {"answer": "none"}
    not_code = ("var",)
    setup = ""
    private_accounts = ()
    sites: ClassVar = {}
    staging = True

    def __init__(self, instance):
        self.instance, self.rounds = instance, instance.settings.get("rounds", 3)
        self.text, self.account = self.news(1), account_at(0)

    def news(self, number):
        return f"Round {number} of {self.rounds}." if number <= self.rounds else "Submit."

    def prepare(self):
        name = f"{self.instance.split}-{self.instance.seed}-{self.rounds}"
        Path(os.environ["STRIPE_GYM_CACHE"], f"history-{name}").touch()

    def open_production(self, stored):
        self.back_end = backends.wanted()
        return Production(self, json.loads(stored["met.json"]) if stored else [])

    def milestones(self, progress):
        name = progress.last_step and progress.last_step.name
        return {"written": name == "write_file", "looked": name == "bash"}

    def grade(self, snapshot):
        met = json.loads(snapshot.production["met.json"])
        return [
            Check(f"round {n + 1}", 1, met[n : n + 1] == [True], "") for n in range(self.rounds)
        ]
