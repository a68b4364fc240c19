import json
import os
import signal
import subprocess
import sys

import psutil
import pytest
import stripe

from stripe_gym.host.cache import cache_dir
from stripe_gym.registry import env_ids

ENV = "StripeCheckoutGym-v0"
COMMAND = [sys.executable, "-m", "stripe_gym.cli"]
EVAL = ["eval", "--env", ENV, "--difficulty", "easy", "--set", "pages=1"]


def run(*arguments, **options):
    return subprocess.run([*COMMAND, *arguments], capture_output=True, text=True, **options)


def test_list_names_every_env():
    listed = run("list").stdout
    assert all(env_id in listed for env_id in env_ids())


def test_doctor_passes_here_and_says_how_to_get_what_is_missing(tmp_path):
    assert run("doctor").returncode == 0
    # A prepared cache has a bubblewrap of its own, so this one has only the docs' index.
    for index in cache_dir().glob("docs-*"):
        (tmp_path / index.name).symlink_to(index)
    bare = {"PATH": "/nowhere", "STRIPE_GYM_CHROMIUM": "/nowhere", "STRIPE_GYM_CACHE": tmp_path}
    lacking = run("doctor", env=os.environ | bare)
    assert lacking.returncode == 1
    assert "sudo apt-get install bubblewrap" in lacking.stdout
    assert "MISSING  Chromium" in lacking.stdout


def test_a_person_plays_and_the_end_of_input_submits():
    lines = ["write_file a.txt two words", "", r"bash cat a.txt; printf '\e[2J[red]'", "nonsense"]
    lines.append(json.dumps({"name": "bash", "arguments": {"command": "echo $((6*7))"}}))
    shown = run("play", ENV, "--seed", "1", "--difficulty", "easy", input="\n".join(lines)).stdout
    assert "two words\N{REPLACEMENT CHARACTER}[2J[red]" in shown
    assert "There is no tool 'nonsense'" in shown
    assert "[4/50] > 42" in shown
    assert shown.endswith("answers/3.json is missing.\nScore: 0.000\n")


def test_serve_answers_the_official_sdk():
    with subprocess.Popen(
        [*COMMAND, "serve", "--port", "0"], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            url = server.stdout.readline().split()[-1]
            client = stripe.StripeClient("sk_test_one", base_addresses={"api": url})
            assert client.v1.products.create({"name": "Tea"}).name == "Tea"
            assert "Address already in use" in run("serve", "--port", url.rpartition(":")[2]).stderr
        finally:
            server.terminate()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--seeds", "5"], "--seeds takes A:B"),
        (["--seeds", "3:3"], "--seeds takes A:B"),
        (["--env", "Nope-v0"], f"The envs are: {ENV}"),
        (["--split", "dev"], "split must be one of"),
        (["--set", "pages"], "--set takes a name and a value"),
        (["--suite", "standard"], "The standard suite fixes"),
        (["--out", "/dev/null/x"], "Not a directory"),
    ],
)
def test_bad_input_is_named_without_a_traceback(arguments, message, tmp_path):
    done = run(*EVAL, "--agent", "noop", *arguments, cwd=tmp_path)
    assert done.returncode != 0
    assert message in done.stderr and "Traceback" not in done.stderr
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("stop", "workers"),
    [(signal.SIGINT, "0"), pytest.param(signal.SIGKILL, "1", marks=pytest.mark.acceptance)],
)
def test_a_stopped_eval_leaves_nothing_running_and_resumes(tmp_path, stop, workers):
    command = [
        *EVAL,
        "--agent",
        "oracle",
        "--seeds",
        "0:6",
        "--out",
        tmp_path,
        "--workers",
        workers,
    ]
    command += ["--concurrency", "2"]
    results = tmp_path / "results.jsonl"
    # A shell's background job ignores Ctrl-C, and so would its children.
    listening = ["env", "--default-signal=INT", *COMMAND, *command]
    with subprocess.Popen(listening, stderr=subprocess.PIPE, text=True) as first:
        while not (results.exists() and results.read_text().endswith("\n")):
            with pytest.raises(subprocess.TimeoutExpired):
                first.wait(0.05)
        started = psutil.Process(first.pid).children(recursive=True)
        first.send_signal(stop)
        assert stop == signal.SIGKILL or "resumes the run" in first.stderr.read()
    kept = results.read_text()
    assert 0 < kept.count("\n") < 6
    alive = psutil.wait_procs(started, timeout=400)[1]  # Ray takes its time to notice.
    assert [each for each in alive if each.status() != psutil.STATUS_ZOMBIE] == []

    summary = run(*command).stdout.split()
    assert summary[summary.index(ENV) :][:5] == [ENV, "oracle", "6", "1.000", "100%"]
    assert results.read_text().startswith(kept)
    lines = [json.loads(line) for line in results.read_text().splitlines()]
    assert sorted(line["seed"] for line in lines) == list(range(6))
    assert {"env", "seed", "score", "success", "outcome", "steps"} <= set(lines[0])
