"""A pytest plugin that keeps what has passed on this commit, so that a long run can be resumed."""

import hashlib
import json
import subprocess

import pytest


def pytest_configure(config):
    config.pluginmanager.register(Record(config))


class Record:
    def __init__(self, config):
        self.is_worker = hasattr(config, "workerinput")
        self.source = _source(config.rootpath)
        self.folder = config.rootpath / "runs/acceptance" / self.source
        self.folder.mkdir(parents=True, exist_ok=True)
        self.log, self.plan = self.folder / "outcomes.jsonl", self.folder / "planned.txt"
        lines = self.log.read_text().splitlines() if self.log.exists() else []
        self.outcomes = dict(json.loads(line) for line in lines)
        self.running = {}

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, config, items):
        if getattr(config, "workerinput", {}).get("workerid", "gw0") == "gw0":
            self.plan.write_text("".join(f"{_name(item)}\n" for item in items))
        passed = [item for item in items if self.outcomes.get(_name(item)) == "passed"]
        items[:] = [item for item in items if item not in passed]
        config.hook.pytest_deselected(items=passed)

    def pytest_runtest_logreport(self, report):
        if self.is_worker:
            return
        name = _name(report)
        if self.running.get(name, "passed") == "passed":
            self.running[name] = report.outcome
        if report.when == "teardown" or report.failed:
            self.outcomes[name] = self.running[name]
            with self.log.open("a") as file:
                print(json.dumps([name, self.outcomes[name]]), file=file)

    def pytest_sessionfinish(self, session, exitstatus):
        if exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED and self.planned():
            session.exitstatus = pytest.ExitCode.OK

    def pytest_terminal_summary(self, terminalreporter):
        planned = [self.outcomes.get(name) for name in self.planned()]
        passed, left = planned.count("passed"), planned.count(None)
        terminalreporter.write_line(
            f"On {self.source}: {passed} of {len(planned)} have passed, "
            f"{len(planned) - passed - left} have not, and {left} have not run. See {self.folder}"
        )

    def planned(self):
        return self.plan.read_text().splitlines() if self.plan.exists() else []


def _name(test):
    """xdist adds a test's group to its id."""
    return test.nodeid.rpartition("@")[0] or test.nodeid


def _source(root):
    """The commit, and a digest of what is not committed."""

    def git(*arguments):
        return subprocess.check_output(["git", *arguments], cwd=root)

    new = git("ls-files", "-z", "--others", "--exclude-standard").decode().split("\0")[:-1]
    changes = git("diff", "HEAD") + b"".join((root / name).read_bytes() for name in new)
    commit = git("rev-parse", "--short", "HEAD").decode().strip()
    return f"{commit}-{hashlib.sha256(changes).hexdigest()[:7]}" if changes else commit
