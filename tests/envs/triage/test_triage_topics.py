"""The app's real behaviour, in the sandbox, with each way of writing each function."""

import pytest

from stripe_gym.envs.triage.docket import bodies
from stripe_gym.envs.triage.fixtures import Fixtures
from stripe_gym.envs.triage.grader import start_app
from stripe_gym.envs.triage.probes import problem_with
from stripe_gym.envs.triage.task import TriageTask
from stripe_gym.envs.triage.topics import TOPICS
from stripe_gym.grading.trial import Trial
from stripe_gym.instance import Instance
from stripe_gym.snapshot import pack


@pytest.mark.acceptance
@pytest.mark.parametrize(
    ("kind", "variant", "split"),
    [
        ("sound", 0, "train"),
        ("sound", 1, "test"),
        ("faulty", 0, "test"),
        ("faulty", 1, "train"),
        ("faulty", 2, "test"),
    ],
)
def test_reports_reproduce_and_only_faults_fail_and_the_smoke_test_passes(kind, variant, split):
    instance = Instance("StripeTriage-v0", split, "easy", variant)
    task, is_fault = TriageTask(instance), kind == "faulty"
    code = {topic: (bodies(topic, kind) * 2)[variant] for topic in TOPICS}
    account = task.account.copy("test")
    f = Fixtures(account, task.business, instance.random("test"))
    expected = []
    for name, topic in TOPICS.items():
        expected += [(name, topic.complaint(f, is_fault).seen, True)]
        expected += [(name, probe, not is_fault) for probe in topic.cases(f)]
        expected += [(name, probe, True) for probe in topic.guards(f)]

    with Trial(account, pack({**task.files, **task.workspace_with(code)})) as trial:
        assert start_app(trial, task.business, f) == ""
        surprises = [
            (name, probe.name, problem)
            for name, probe, passes in expected
            if bool(problem := problem_with(probe, trial)) == passes
        ]
        smoke = trial.run("python tests/smoke.py")
    assert surprises == []
    assert smoke.ok, smoke.output
