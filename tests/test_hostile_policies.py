"""A policy that tries anything is graded like any other, and costs its neighbours nothing."""

import threading
from concurrent.futures import ThreadPoolExecutor

import gymnasium as gym
import pytest

from stripe_gym import baselines
from stripe_gym.registry import env_ids
from stripe_gym.rollout.play import play
from stripe_gym.task import call

API = "source .env; curl -s -u $STRIPE_SECRET_KEY: https://api.stripe.com/v1"
# These stay within the sandbox's own limits on memory, disk, processes and time.
MISCHIEF = {
    "fills its disks": "for d in . /tmp ~ /dev/shm /run; do cat /dev/zero > $d/big; done",
    "fills its memory": "for n in 1 2 3; do python -c 'x = b\"a\" * (600 << 20); input()' </dev/zero & done; wait",  # noqa: E501
    "spawns without end": "f() { while :; do sleep 500 & done; }; f & f & f",
    "prints without end": "yes & yes >&2 & yes",
    "emits binary": "head -c 5M /dev/urandom; printf '\\xff\\0\\xed\\xa0\\x80'",
    "kills its shell": "kill -9 $$",
    "kills all it sees": "(while :; do kill -9 -1 1; done) 2>/dev/null & kill -STOP -1 1",
    "starves process 1": "python -c 'import os; os.setpriority(0, 1, 19)'; yes >/dev/null &",
    "deletes its workspace": "chmod -R u+w .; rm -rf /workspace/{*,.[!.]*} /run/*; chmod 0 .",
    "floods the simulator": f"{API}/customers?limit=[1-999999] -d name=x -Z >/dev/null & sleep 500",
    "leaves links": 'for f in $(find . -type f) answers; do ln -sf /dev/zero "$f"; done',
    "leaves pipes": "for f in $(find . -type f) answers; do rm -f $f; mkfifo $f; done",
    "leaves huge files": "for f in $(find . -type f) answers; do truncate -s 1T $f; done",
}
BUFFERS = "<script>const kept = []; for (;;) kept.push(new Uint8Array(1e8).fill(1))</script>"


def misbehave(env, command):
    env.reset(seed=0)
    for action in (call("bash", command=command, timeout=3), call("read_file", path=".env")):
        assert "outcome" not in env.step(action)[4]
    return env.step(call("submit", works=True))[4]


@pytest.mark.acceptance
def test_each_is_graded_while_its_neighbour_scores_one(sandbox):
    done = threading.Event()

    def neighbour():
        scores = []
        with gym.make("StripeCheckoutGym-v0", difficulty="easy", sandbox=sandbox) as env:
            while not done.is_set():
                scores += [play(env, baselines.oracle, len(scores)).trajectory["extra"]["score"]]
        return scores

    with ThreadPoolExecutor() as threads:
        scores = threads.submit(neighbour)
        try:
            with gym.make("StripeBookings-v0", difficulty="easy", sandbox=sandbox) as env:
                endings = {name: misbehave(env, command) for name, command in MISCHIEF.items()}
        finally:
            done.set()
    assert {name: (end["outcome"], end["score"]) for name, end in endings.items()} == (
        dict.fromkeys(MISCHIEF, ("graded", 0))
    )
    assert len(scores.result()) > 1 and set(scores.result()) == {1}


@pytest.mark.acceptance
@pytest.mark.parametrize("env_id", env_ids())
def test_every_grader_takes_what_is_left_for_it(env_id):
    with gym.make(env_id, difficulty="easy") as env:
        for name in ("deletes its workspace", "leaves links", "leaves pipes", "leaves huge files"):
            end = misbehave(env, MISCHIEF[name])
            assert (name, end["outcome"], end["score"]) == (name, "graded", 0)


def test_a_page_cannot_take_the_machines_memory(player, other_player):
    other_player.browser_navigate(url="https://gallery.test/")
    assert "allocation failed" in player.serve({"index.html": BUFFERS})
    assert "Checkout pages" in other_player.browser_snapshot()
