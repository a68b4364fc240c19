"""The episode server's rules, over real sockets and one real Ray cluster."""

import asyncio
import base64
import json

import aiohttp
import gymnasium as gym
import jsonschema
import psutil
import pytest
from rounds_env import DEPLOY, SOLUTION, SUBMIT, answer

from stripe_gym.episode_server import server as server_module
from stripe_gym.episode_server.access import Access
from stripe_gym.task import call
from stripe_gym.tools import EVERY_TOOL, TOOLS

CHECKOUT = "StripeCheckoutGym-v0"
TOKEN = "a-token-for-these-tests"
TWO_OF_THREE = [answer(1), DEPLOY, answer(5), DEPLOY, answer(3), DEPLOY, call("bash"), SUBMIT]


async def until_it_opens(client):
    while (result := await client.reset()).get("code") == "CAPACITY_REACHED":
        await asyncio.sleep(0.05)
    assert "observation" in result


def test_the_last_step_pays_the_score_and_nothing_shows_the_answers(play):
    async def script(server):
        client = await server.client()
        results = [await client.reset(seed=3)] + [await client.step(a) for a in TWO_OF_THREE]
        *earlier, last = results
        assert {(each["reward"], each["done"]) for each in earlier} == {(None, False)}
        assert (last["reward"], last["done"]) == (last["metadata"]["score"], True)
        assert last["reward"] == pytest.approx(2 / 3)
        state = await client.ask("state")
        assert (state["score"], state["step_count"]) == (last["reward"], len(TWO_OF_THREE))
        for shown in (state, *(each["metadata"] for each in results)):
            assert not shown.keys() & {"checks", "harms", "milestones", "reward_components"}
        assert (await client.step(SUBMIT))["code"] == "SESSION_ERROR"  # It is not paid twice.

    play(script)


def test_a_host_can_give_all_that_the_env_gives(play, rounds_env):
    with gym.make(rounds_env) as env:
        env.reset(seed=3)
        expected = [env.step(action) for action in TWO_OF_THREE]

    async def script(server):
        client = await server.client()
        await client.reset(seed=3)
        for action, (seen, reward, *ending, info) in zip(TWO_OF_THREE, expected, strict=True):
            wanted = {"observation": seen, "reward": reward, "done": any(ending), "metadata": info}
            assert await client.step(action) == json.loads(json.dumps(wanted))

    play(script, step_rewards=True, show_checks=True)


def test_a_reset_chooses_the_task_over_the_hosts_defaults(play, rounds_env):
    async def script(server):
        client = await server.client()
        assert CHECKOUT in (await client.reset())["message"]
        row = {"env": rounds_env, "split": "test", "seed": 5, "level": None, "episode_id": "mine"}
        about = (await client.reset(**row, max_steps=1, tools=["bash"]))["metadata"]
        assert (about["split"], about["difficulty"], about["seed"]) == ("test", "easy", 5)
        assert (about["settings"], about["episode_id"]) == ({"rounds": 2}, "mine")
        assert [tool["name"] for tool in about["tools"]] == ["bash", "submit"]
        last = await client.step(DEPLOY)
        assert (last["reward"], last["metadata"]["end_reason"]) == (0.0, "max_steps")
        about = (await client.reset(env=CHECKOUT, pages=1))["metadata"]
        assert (about["settings"], about["tools"][0]) == ({"pages": 1}, TOOLS["bash"].spec())

    play(script, [rounds_env, CHECKOUT], defaults={"difficulty": "easy", "rounds": 2})


def test_a_client_cannot_set_what_is_the_hosts_and_a_bad_reset_ends_nothing(play):
    refused = [
        *({name: "docker"} for name in ("sandbox", "task", "env_id", "snapshot", "env_wrappers")),
        *({name: True} for name in ("show_checks", "step_rewards", "render_mode", "level")),
        *({"env": env} for env in (CHECKOUT, "CartPole-v1", "this:Rounds-v0", "all", [])),
        *({"seed": seed} for seed in (-1, "1", 1.5, 2**63)),
        *({"split": "dev"}, {"rounds": 99}, {"tools": "bash"}, {"max_steps": 0}),
        *({"episode_id": 5}, {"fork": "guess"}, {"fork": {}}),
    ]

    async def script(server):
        client = await server.client()
        await client.reset()
        for arguments in refused:
            assert (await client.reset(**arguments))["code"] == "VALIDATION_ERROR", arguments
        assert "cannot set 'sandbox'" in (await client.reset(sandbox="docker"))["message"]
        assert "still here" in await client.bash("echo still here")

    play(script)


def test_bad_messages_are_answered_and_bad_actions_cost_a_step(play):
    deep = "[" * 600 + "]" * 600
    actions = ["null", "{}", '"\\ud800"', '{"name": NaN}', f'{{"name": "bash", "id": {deep}}}']
    actions.append(json.dumps(call("write_file", path="big", content="x" * 2**20)))
    messages = {"{": "INVALID_JSON", "[" * 10**5: "INVALID_JSON", "[]": "VALIDATION_ERROR"}
    messages |= {"{}": "UNKNOWN_TYPE", '{"type": "reset", "data": 1}': "VALIDATION_ERROR"}

    async def script(server):
        client = await server.client()
        assert (await client.step(SUBMIT))["code"] == "SESSION_ERROR"
        await client.reset()
        for text, code in messages.items():
            await client.socket.send_str(text)
            assert (await client.socket.receive_json())["data"]["code"] == code
        for steps, action in enumerate(actions, 1):
            await client.socket.send_str(f'{{"type": "step", "data": {action}}}')
            result = (await client.socket.receive_json())["data"]
            assert result["observation"]["error"] and result["metadata"]["steps"] == steps
        for body in (b"{", b"\xff", b"[]", b'{"params": 1}', b'{"method": "other"}'):
            async with server.http.post("/mcp", data=body) as response:
                assert (await response.json())["error"]["code"] < 0
        async with server.http.post("/mcp", data="x" * (2**22 + 1), chunked=True) as response:
            assert response.status == 413

    play(script)


def test_a_fork_goes_on_from_its_original_and_then_apart(play):
    async def script(server):
        trunk, branch = await server.client(), await server.client()
        key = (await trunk.reset(max_steps=20))["metadata"]["fork_key"]
        for action in SOLUTION[:2]:
            await trunk.step(action)
        assert (await branch.reset(fork=key, seed=1))["code"] == "VALIDATION_ERROR"
        about = (await branch.reset(fork=key))["metadata"]
        assert (about["steps"], about["max_steps"]) == (2, 20) and about["fork_key"] != key
        await trunk.bash("touch later")
        assert "later" not in await branch.bash("ls")
        await branch.reset(fork=key)  # The server is full, but a client keeps its own place.
        assert "later" in await branch.bash("ls")
        assert [await branch.step(action) for action in SOLUTION[2:]][-1]["reward"] == 1
        assert (await trunk.step(SUBMIT))["reward"] == pytest.approx(1 / 3)
        assert (await branch.reset(fork=key))["code"] == "VALIDATION_ERROR"

    play(script)


def test_an_episode_too_large_to_fork_goes_on(play):
    async def script(server):
        client = await server.client()
        key = (await client.reset())["metadata"]["fork_key"]
        await client.bash("head -c 70M /dev/zero >/tmp/large")
        assert (await client.reset(fork=key))["code"] == "EXECUTION_ERROR"
        await client.bash("rm /tmp/large")
        assert (await client.reset(fork=key))["metadata"]["steps"] == 2

    play(script)


def test_a_full_server_says_so_and_every_way_out_frees_a_place(play):
    async def script(server):
        clients = [await server.client() for _ in range(5)]
        results = await asyncio.gather(*(client.reset() for client in clients))
        assert [each.get("code") for each in results].count("CAPACITY_REACHED") == 3
        opened = [c for c, result in zip(clients, results, strict=True) if "code" not in result]
        first, second, third = (client for client in clients if client not in opened)
        await opened[0].step(SUBMIT)
        assert "observation" in await first.reset()
        await opened[1].close()
        assert "observation" in await second.reset()
        await first.socket.send_json({"type": "step", "data": call("bash", command="sleep 1")})
        first.socket._response.close()  # No goodbye, and in the middle of a step.
        await until_it_opens(third)

    play(script)


def test_a_long_step_is_no_silence_and_pings_are_answered_during_it(play):
    async def script(server):
        client = await server.client(autoping=False)
        await client.reset()
        await client.socket.send_json({"type": "step", "data": call("bash", command="sleep 3")})
        await client.socket.ping()
        assert (await client.socket.receive()).type is aiohttp.WSMsgType.PONG
        assert (await client.socket.receive_json())["type"] == "observation"
        goodbye = await client.socket.receive()
        assert (goodbye.type, goodbye.extra) == (aiohttp.WSMsgType.CLOSE, "Idle too long.")

    play(script, idle_seconds=2)


@pytest.mark.parametrize("step_rewards", [False, True])
def test_an_infra_error_is_an_error_for_every_later_call(play, step_rewards):
    async def script(server):
        client = await server.client("/ws?session_id=mine")
        await client.reset()
        await client.step(answer("outage"))
        for action in (DEPLOY, SUBMIT):
            refused = await client.step(action)
            assert refused["code"] == "INFRA_ERROR" and "Production" not in refused["message"]
        called = await server.rpc("tools/call", session_id="mine", name="submit")
        assert "INFRA_ERROR" in called["error"]["message"]
        state = await client.ask("state")
        assert (state["outcome"], state["score"]) == ("infra_error", None)

    play(script, step_rewards=step_rewards)


def test_rewards_that_mcp_calls_earn_are_paid_by_the_next_step(play):
    async def script(server):
        name = (await server.rpc("openenv/session/create"))["result"]["session_id"]
        assert "reset" in (await server.rpc("tools/call", session_id=name))["error"]["message"]
        client = await server.client(f"/ws?session_id={name}")
        with pytest.raises(aiohttp.WSServerHandshakeError, match="409"):
            await server.client(f"/ws?session_id={name}")
        await client.reset()
        for action in SOLUTION[:-1]:
            called = await server.rpc("tools/call", session_id=name, **action)
            assert not called["result"]["isError"]
        last = await client.ask("mcp", {"id": 1, "method": "tools/call", "params": SUBMIT})
        assert "is over" in last["result"]["content"][0]["text"]
        assert (await client.step(SUBMIT))["reward"] == pytest.approx(1)

    play(script, step_rewards=True)


def test_the_tools_come_from_the_table_at_no_cost_in_steps(play):
    async def script(server):
        client = await server.client()
        tools = (await client.reset())["metadata"]["tools"]
        by_step = (await client.step({"type": "list_tools"}))["observation"]["tools"]
        by_mcp = (await server.rpc("tools/list"))["result"]["tools"]
        assert {"bash", "deploy"} < {tool["name"] for tool in tools}
        for tool, one, other in zip(tools, by_step, by_mcp, strict=True):
            assert tool == EVERY_TOOL[tool["name"]].spec()
            assert one["input_schema"] == other["inputSchema"] == tool["parameters"]
        result = await client.step(answer(1) | {"metadata": {}})
        assert not result["observation"]["error"] and result["metadata"]["steps"] == 1
        schemas = await (await server.http.get("/schema")).json()
        jsonschema.validate(answer(1), schemas["action"])
        jsonschema.validate(result["observation"], schemas["observation"])
        jsonschema.validate(await client.ask("state"), schemas["state"])

    play(script)


def test_a_client_can_ask_for_screenshots(play):
    async def script(server):
        client = await server.client()
        tools = (await client.reset(screenshots=True))["metadata"]["tools"]
        assert EVERY_TOOL["browser_screenshot"].spec() in tools
        result = await client.step({"type": "call_tool", "tool_name": "browser_screenshot"})
        _, image = result["observation"]["result"]["content"]
        assert image["data"] == result["metadata"]["screenshot"]
        assert base64.b64decode(image["data"]).startswith(b"\x89PNG")

    play(script)


async def status(server, path="/metadata", **headers):
    async with server.http.get(path, headers=headers) as response:
        return response.status


def test_a_web_page_cannot_use_a_server_on_loopback(play):
    async def script(server):
        for host in ("localhost:1", "[::1]:1", "127.0.0.1"):
            assert await status(server, Host=host, Origin=f"http://{host}") == 200
        for host in ("shop.test", "localhost.shop.test:80", "127.0.0.1.shop.test", "localhost:x"):
            assert await status(server, Host=host) == 421
            assert await status(server, Origin=f"http://{host}") == 403
        with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
            await server.client(origin="null")

    play(script)


def test_only_the_health_page_needs_no_token(play):
    async def script(server):
        assert await status(server, "/health") == 200
        for path in ("/ws", "/mcp", "/metadata", "/schema"):
            assert await status(server, path) == 401
        for wrong in (TOKEN, f"Bearer {TOKEN}x", "Bearer ", "Bearer é", "Basic !", "Basic é"):
            assert await status(server, Authorization=wrong) == 401
        assert await status(server, Authorization=f"Bearer {TOKEN}") == 200

    play(script, token=TOKEN)


@pytest.mark.parametrize(
    ("address", "token", "reason"),
    [
        ("0.0.0.0", None, "needs a token"),
        ("::", None, "needs a token"),
        ("0.0.0.0", "short", "16 or more"),
        ("", TOKEN, "must be an IP address"),
    ],
)
def test_any_other_address_needs_a_good_token(address, token, reason):
    with pytest.raises(ValueError, match=reason):
        Access(address, token)


def test_connections_are_limited(play, monkeypatch):
    async def script(server):
        clients = [await server.client() for _ in range(3)]
        with pytest.raises(aiohttp.WSServerHandshakeError, match="503"):
            await server.client()
        assert await clients[0].ask("state") == {"step_count": 0}

    monkeypatch.setattr(server_module, "SPARE_CONNECTIONS", 1)
    play(script)


def test_a_lost_worker_is_an_infra_error_and_the_next_episode_opens(play):
    async def script(server):
        client = await server.client()
        await client.reset()
        ours = psutil.Process().children(recursive=True)
        (worker,) = (each for each in ours if each.name().startswith("ray::Slots"))
        worker.kill()
        assert (await client.step(SUBMIT))["code"] == "INFRA_ERROR"
        assert "observation" in await client.reset()

    play(script)
