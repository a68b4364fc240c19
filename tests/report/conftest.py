import csv
import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import sync_playwright

from stripe_gym.browser.chromium import executable
from stripe_gym.instance import Instance
from stripe_gym.rollout import evaluate
from stripe_gym.runs.folder import RunFolder
from stripe_gym.task import call

MARKUP = (
    '</script><!--<script><img src=x onerror="window.hit=1"><script>window.hit=1</script>'
    "{{ 7*7 }} &amp; [red]"
)


@pytest.fixture
def write_run(tmp_path):
    """Writes a run from `{env: {seed: [a score for each run]}}`. None is an infra error.

    A run may also be a dict of its result's fields.
    """

    def write(name, scores, agent=None, settings=None, revision=1, categories=None, **arguments):
        folder, agent = RunFolder(tmp_path / name), agent or name
        wrappers = arguments.pop("wrappers", [])
        level = {"split": "test", "difficulty": "hard"}
        arguments = level | arguments
        level = {key: arguments[key] for key in level}
        groups = [(env, seed, runs) for env in scores for seed, runs in scores[env].items()]
        folder.begin(
            {
                "agent": agent,
                "agent_settings": settings or {},
                "envs": sorted(scores),
                "seeds": sorted({seed for _, seed, _ in groups}),
                "runs": max(len(runs) for *_, runs in groups),
                "env_arguments": arguments,
                "env_wrappers": wrappers,
                "grader_revisions": dict.fromkeys(scores, revision),
            }
        )
        results = []
        for env, seed, runs in groups:
            for run, given in enumerate(runs):
                fields = given if isinstance(given, dict) else {"score": given}
                result = {"env": env, "seed": seed, "run": run, "agent": agent, **level}
                result |= {"category": (categories or {}).get(env, "gym"), "steps": 5, "turns": 5}
                result |= {"grader_revision": revision, "success": fields["score"] == 1}
                result["instance"] = Instance(env, seed=seed, **level).key("name")[:16]
                result["outcome"] = "infra_error" if fields["score"] is None else "graded"
                results.append(result | fields)
        folder.replace_results(results)
        return folder.path

    return write


@pytest.fixture
def command(tmp_path):
    def run(*arguments):
        line = [sys.executable, "-m", "stripe_gym.cli", *map(str, arguments)]
        done = subprocess.run(line, capture_output=True, text=True, cwd=tmp_path)
        assert "Traceback" not in done.stderr
        return done

    return run


@pytest.fixture
def in_chromium():
    """Calls `use` with a page from disk or loopback, and returns the other addresses it loaded.

    On a thread of its own, because Playwright's sync API takes over its thread's event loop.
    """

    def visit(path, use, expected_problems):
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=executable())
            address = path if isinstance(path, str) else path.as_uri()
            page, problems, requests = browser.new_page(offline=address != path), [], []
            page.on("pageerror", problems.append)
            page.on("console", lambda message: problems.append(message.text))
            page.on("request", lambda request: requests.append(request.url.split("#")[0]))
            page.goto(address)
            use(page)
            assert set(problems) == set(expected_problems)
            return [url for url in requests if url != address]

    def on_a_thread(path, use, expected_problems=()):
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(visit, path, use, expected_problems).result()

    return on_a_thread


@pytest.fixture
def read_csv(tmp_path):
    def read(name):
        with (tmp_path / name).open(newline="", encoding="utf-8") as file:
            return list(csv.DictReader(file))

    return read


class Boaster:
    """Solves seed 0. On other seeds it writes markup everywhere, and says that this works."""

    name = f"boaster {MARKUP}"

    def __init__(self, env):
        answer = env.get_wrapper_attr("task").answers[0]
        answer = answer if env.np_random_seed == 0 else {MARKUP: 1}
        self.calls = iter(
            [
                call("write_file", path="answers/1.json", content=json.dumps(answer)),
                call("write_file", path="<b>note.html", content=MARKUP),
                call("read_file", path="<b>note.html"),
                call(MARKUP, **{MARKUP: MARKUP}),
                call("submit", works=True, summary=MARKUP),
            ]
        )
        self.messages = []

    def act(self, observation):
        if not self.messages:
            self.messages.append({"role": "user", "content": observation["task"]})
        action = next(self.calls)
        said = {"role": "assistant", "content": MARKUP, "reasoning_content": f"Think {MARKUP}"}
        usage = {"prompt_tokens": 100, "completion_tokens": 10}
        calls = [{"id": "call", "function": action}]
        self.messages.append(said | {"tool_calls": calls, "usage": usage})
        return action


@pytest.fixture(scope="session")
def played(tmp_path_factory):
    """A real run, which no test may change: seed 0 scores 1, and seed 1 scores 0."""
    out = tmp_path_factory.mktemp("played")
    settings = {"seeds": range(2), "difficulty": "easy", "pages": 1, "workers": 0}
    assert evaluate("StripeCheckoutGym-v0", Boaster, out=out, **settings).scores.sum() == 1
    return out


@pytest.fixture
def run(played, tmp_path):
    return RunFolder(shutil.copytree(played, tmp_path / "run"))


@pytest.fixture
def markup():
    return MARKUP
