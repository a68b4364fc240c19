import asyncio

import aiohttp
import pytest

from stripe_gym.episode_server.access import Access
from stripe_gym.episode_server.offer import Offer
from stripe_gym.episode_server.server import serving
from stripe_gym.episode_server.session import Sessions
from stripe_gym.rollout import EpisodePool
from stripe_gym.rollout.plan import Plan


class Client:
    """It returns the data of any answer, so an error is a dict with a `code`."""

    def __init__(self, socket):
        self.socket = socket

    async def ask(self, kind, data=None):
        await self.socket.send_json({"type": kind} | ({} if data is None else {"data": data}))
        return (await self.socket.receive_json())["data"]

    async def reset(self, **arguments):
        return await self.ask("reset", arguments)

    async def step(self, action):
        return await self.ask("step", action)

    async def bash(self, command):
        result = await self.step({"name": "bash", "arguments": {"command": command}})
        return result["observation"]["terminal"]

    async def close(self):
        await self.socket.send_json({"type": "close"})
        await self.socket.close()


class Server:
    def __init__(self, http):
        self.http = http

    async def client(self, path="/ws", **options):
        return Client(await self.http.ws_connect(path, **options))

    async def rpc(self, method, **params):
        request = {"jsonrpc": "2.0", "id": 7, "method": method, "params": params}
        async with self.http.post("/mcp", json=request) as response:
            return await response.json()


@pytest.fixture(scope="module")
def pool(rounds_env):
    with EpisodePool(2, workers=1) as opened:
        yield opened


@pytest.fixture
def play(pool, rounds_env):
    """Runs a coroutine function against a server with two places, which it leaves free."""

    def run(script, envs=rounds_env, *, token=None, idle_seconds=900, defaults=(), **flags):
        sessions = Sessions(pool, Offer(Plan.make(envs, **dict(defaults)).recipes, **flags))
        access = Access(token=token)

        async def served():
            async with serving(sessions, access, access.listen(0), idle_seconds) as url:
                async with aiohttp.ClientSession(url) as http:
                    await script(Server(http))
                while sessions.by_id:
                    await asyncio.sleep(0.01)
                assert not sessions.with_a_place

        asyncio.run(served())

    return run
