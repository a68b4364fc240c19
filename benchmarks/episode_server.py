"""What the episode server adds to a step, in bare WebSocket round trips. The target is 3.

It then holds 256 episodes open at once, and plays each to its end. The client is another process.
"""

import asyncio
import json
import random
import statistics
import sys
import time
from typing import Any

import aiohttp
from aiohttp import web

ENV = "StripeCheckoutGym-v0"
SAMPLES = 3000
WARM_UP = 100
TARGET = 3
EPISODES = 256
TASK = {"difficulty": "easy", "pages": 1, "max_steps": 2 * SAMPLES}
# The quickest step that reaches the sandbox, so that its own spread hides the least.
STEP = {"type": "step", "data": {"name": "read_file", "arguments": {"path": ".env"}}}

Socket = aiohttp.ClientWebSocketResponse


async def serve() -> int:
    """The episode server, and beside it a bare echo and a stopwatch on the same pool."""
    from stripe_gym.episode_server.access import Access
    from stripe_gym.episode_server.offer import Offer
    from stripe_gym.episode_server.server import serving
    from stripe_gym.episode_server.session import Sessions
    from stripe_gym.rollout import EpisodePool
    from stripe_gym.rollout.plan import Plan

    async def echo(request: web.Request) -> web.WebSocketResponse:
        await (socket := web.WebSocketResponse(compress=False)).prepare(request)
        async for frame in socket:
            await socket.send_str(frame.data)
        return socket

    async def time_the_pool(request: web.Request) -> web.WebSocketResponse:
        await (socket := web.WebSocketResponse(compress=False)).prepare(request)
        async with await pool.open(ENV, 0, **TASK) as episode:
            async for _ in socket:
                start = time.perf_counter()
                await episode.step(STEP["data"])
                await socket.send_json(time.perf_counter() - start)
        return socket

    app, access = web.Application(), Access()
    app.add_routes([web.get("/echo", echo), web.get("/pool", time_the_pool)])
    await (runner := web.AppRunner(app, access_log=None)).setup()
    await web.SockSite(runner, beside := access.listen(0)).start()
    # One worker, so that the two episodes that are compared share it.
    with EpisodePool(EPISODES, workers=1) as pool:
        sessions = Sessions(pool, Offer(Plan.make(ENV, **TASK).recipes))
        async with serving(sessions, access, access.listen(0)) as url:
            urls = (url, f"http://127.0.0.1:{beside.getsockname()[1]}")
            client = await asyncio.create_subprocess_exec(sys.executable, __file__, *urls)
            status = await client.wait()
        await runner.cleanup()
    return status


async def round_trip(socket: Socket, message: object) -> tuple[float, Any]:
    text = json.dumps(message)
    start = time.perf_counter()
    await socket.send_str(text)
    answer = await socket.receive_str()
    return time.perf_counter() - start, json.loads(answer)


async def ask(socket: Socket, kind: str, **data: Any) -> Any:
    _, answer = await round_trip(socket, {"type": kind, "data": data})
    if answer["type"] == "error":
        raise RuntimeError(answer["data"])
    return answer["data"]


async def added_round_trips(http: aiohttp.ClientSession, url: str, beside: str) -> float:
    urls = {"bare": f"{beside}/echo", "pool": f"{beside}/pool", "server": f"{url}/ws"}
    sockets = {name: await http.ws_connect(each) for name, each in urls.items()}
    await ask(sockets["server"], "reset", seed=0)
    samples: dict[str, list[float]] = {name: [] for name in sockets}
    order = random.Random(0)
    for _ in range(WARM_UP + SAMPLES):
        for name in order.sample(list(sockets), len(sockets)):
            seconds, answer = await round_trip(sockets[name], STEP)
            if name == "server" and not answer["data"]["observation"]["terminal"]:
                raise RuntimeError(f"The step failed: {answer}")
            samples[name].append(answer if name == "pool" else seconds)
    for socket in sockets.values():
        await socket.close()
    print(f"{'milliseconds':<14}{'lower quartile':>16}{'median':>10}{'upper quartile':>16}")
    medians = {}
    for name, taken in samples.items():
        low, medians[name], high = (1000 * q for q in statistics.quantiles(taken[WARM_UP:]))
        print(f"{name:<14}{low:>16.3f}{medians[name]:>10.3f}{high:>16.3f}")
    added = medians["server"] - medians["pool"]
    print(f"The server adds {added:.3f} ms: {added / medians['bare']:.2f} bare round trips.")
    return added / medians["bare"]


async def failures(http: aiohttp.ClientSession, url: str) -> list[BaseException]:
    """No episode takes a step until all are open."""

    async def play(socket: Socket, seed: int) -> None:
        await ask(socket, "step", name="bash", arguments={"command": f"echo mark {seed}. >mark"})
        read = await ask(socket, "step", name="read_file", arguments={"path": "mark"})
        last = await ask(socket, "step", name="submit")
        is_graded = last["metadata"]["outcome"] == "graded"
        if f"mark {seed}." not in read["observation"]["terminal"] or not is_graded:
            raise RuntimeError(f"Seed {seed} gave {read} and {last}")

    sockets = [await http.ws_connect(f"{url}/ws") for _ in range(EPISODES)]
    start = time.perf_counter()
    resets = (ask(socket, "reset", seed=seed) for seed, socket in enumerate(sockets))
    outcomes = await asyncio.gather(*resets, return_exceptions=True)
    opened = time.perf_counter()
    plays = (play(socket, seed) for seed, socket in enumerate(sockets))
    outcomes += await asyncio.gather(*plays, return_exceptions=True)
    errors = [each for each in outcomes if isinstance(each, BaseException)]
    seconds = f"opened in {opened - start:.0f} s and played in {time.perf_counter() - opened:.0f} s"
    print(f"{EPISODES} episodes {seconds}, with {len(errors)} errors.", *errors[:3], sep="\n")
    return errors


async def measure(url: str, beside: str) -> bool:
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as http:
        added = await added_round_trips(http, url, beside)
        return not await failures(http, url) and added <= TARGET


if __name__ == "__main__":
    if not sys.argv[1:]:
        sys.exit(asyncio.run(serve()))
    if not asyncio.run(measure(*sys.argv[1:])):
        sys.exit(f"The target is at most {TARGET} round trips, and no error.")
