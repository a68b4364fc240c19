"""`stripe-gym watch`, in Chromium, beside an evaluation that waits for the test."""

import subprocess
import sys
import time
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

import pytest
from playwright.sync_api import expect

from stripe_gym.agent import ScriptedAgent
from stripe_gym.envs.checkout.solution import solve
from stripe_gym.rollout import evaluate
from stripe_gym.task import call

SLOW = 120_000


@contextmanager
def watching(folder):
    command = [sys.executable, "-m", "stripe_gym.cli", "watch", folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().split()[2]
        finally:
            server.kill()


@pytest.mark.parametrize("workers", [0, 1])
def test_it_follows_a_run_and_shows_an_agents_markup_as_text(
    tmp_path, markup, in_chromium, workers
):
    run, go_on = tmp_path / "run", tmp_path / "go-on"
    run.mkdir()

    def script(task, first):
        yield call("browser_navigate", url="https://gallery.test/pages/1")
        yield call("write_file", path="note", content=markup)
        yield call("read_file", path="note")
        while not go_on.exists():
            time.sleep(0.05)
        yield from solve(task, first)

    def use(page):
        expect(page.locator("main")).to_contain_text("No run has begun")
        settings = {"seeds": [0], "difficulty": "easy", "pages": 1, "workers": workers}
        with ThreadPoolExecutor(1) as thread:
            agent = partial(ScriptedAgent, script)
            done = thread.submit(evaluate, "StripeCheckoutGym-v0", agent, out=run, **settings)
            try:
                expect(page.locator("article")).to_contain_text("Step 3 of", timeout=SLOW)
                expect(page.locator("article pre").first).to_contain_text(markup)
                expect(page.locator("article img")).to_have_js_property("naturalWidth", 1280)
                expect(page.locator("#runs")).to_contain_text("0 of 1")
                assert page.locator("pre *, code *").count() == 0
            finally:
                go_on.touch()
        assert done.result().results[0]["score"] == 1
        expect(page.locator("#runs")).to_contain_text("finished", timeout=SLOW)
        expect(page.locator("#runs")).to_contain_text("1.000")
        expect(page.locator("article")).to_have_count(0)

    with watching(run) as url:
        assert in_chromium(url, use) == [f"{url}watch.js"]
    assert not (run / "live").exists()


def test_it_shows_cost_and_answers_to_no_other_name(run):
    request = '{"prompt_tokens": 1200, "completion_tokens": 34, "cost_usd": 1.25}\n'
    (run.path / "spending.jsonl").write_text(request * 2)
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with watching(run.path) as url:
        page = direct.open(url).read().decode()
        assert ">2,468<" in page and ">$2.50<" in page
        with pytest.raises(urllib.error.HTTPError, match="403"):
            direct.open(urllib.request.Request(url, headers={"Host": "other.example"}))


def test_a_missing_folder_is_named(command):
    done = command("watch", "nowhere")
    assert done.returncode == 2 and "nowhere" in done.stderr
