"""The episode server's own image, built from the `Dockerfile` and run as its page says."""

import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

pytestmark = [pytest.mark.acceptance, pytest.mark.timeout(3600)]

ROOT = Path(__file__).parents[2]
IMAGE = "stripe-gym-host"
# The engine has no bridge, so the client runs in the container too.
CLIENT = """
import asyncio, os, aiohttp
from stripe_gym.envs.checkout.solution import solve

async def play():
    token = {"Authorization": f"Bearer {os.environ['STRIPE_GYM_TOKEN']}"}
    async with aiohttp.ClientSession("http://127.0.0.1:8000") as http:
        print((await http.get("/metadata")).status, (await http.get("/health")).status)
        socket = await http.ws_connect("/ws", headers=token)

        async def ask(kind, data):
            await socket.send_json({"type": kind, "data": data})
            answer = await socket.receive_json()
            assert answer["type"] == "observation", answer
            return answer["data"]

        result = await ask("reset", {"env": "StripeCheckoutGym-v0", "difficulty": "easy"})
        script, seen = solve(None, result["observation"]), None
        while not result["done"]:
            result = await ask("step", script.send(seen))
            seen = result["observation"]
        print(result["reward"])

asyncio.run(play())
"""


def docker(*arguments):
    return subprocess.check_output(["docker", *arguments], text=True).strip()


@pytest.fixture(scope="module")
def image(sandbox):
    base = f"BASE={os.environ['STRIPE_GYM_DOCKER_BASE']}"
    docker("build", "--network", "host", "--build-arg", base, "--tag", IMAGE, ROOT)
    return IMAGE


def test_it_serves_a_whole_episode_with_no_network(image, monkeypatch):
    page = (ROOT / "docs/episode-server.md").read_text().replace("\\\n", "")
    documented = shlex.split(re.search(r"^docker run .*", page, re.MULTILINE)[0])
    monkeypatch.setenv("STRIPE_GYM_TOKEN", "a-token-for-these-tests")
    command = [*documented[:2], "--name", image, "--network", "none", *documented[2:]]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout.readline() == "Episodes are served at http://0.0.0.0:8000\n"
            assert docker("exec", image, "python", "-c", CLIENT).split() == ["401", "200", "1.0"]
        finally:
            subprocess.run(["docker", "stop", "-t", "60", image], check=False)
    assert server.returncode == 0


def test_it_does_not_start_without_a_token(image):
    command = ["docker", "run", "--rm", "--network", "none", image]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 2 and "needs a token" in done.stderr
