"""`stripe-gym mcp`, played by the official client."""

import asyncio
import json
import os
import signal
import socket
import subprocess
import sys
import urllib.error
import urllib.request
from contextlib import contextmanager

import gymnasium
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client

from stripe_gym.baselines import noop
from stripe_gym.envs.checkout.solution import solve
from stripe_gym.episode import CHANNELS
from stripe_gym.mcp.run_recorder import RunRecorder
from stripe_gym.rollout import evaluate
from stripe_gym.rollout.plan import Plan
from stripe_gym.rollout.play import play as play_episode
from stripe_gym.runs.folder import RunFolder

ENV = "StripeCheckoutGym-v0"
# The client is always this Python's. The server may be that of another installation.
COMMAND = [
    os.environ.get("STRIPE_GYM_TEST_SERVER_PYTHON", sys.executable),
    "-m",
    "stripe_gym.cli",
    "mcp",
]
EASY = [ENV, "--difficulty", "easy", "--set", "pages=1"]
OVER = "The episode is over. Make no more tool calls."
CLIENT = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "test", "version": "1"},
}
HELLO = [
    {"id": 1, "method": "initialize", "params": CLIENT},
    {"method": "notifications/initialized"},
]


@contextmanager
def started(*options):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = [*COMMAND, *EASY, *map(str, options)]
    with subprocess.Popen(command, text=True, start_new_session=True, **pipes) as server:
        try:
            yield server
        finally:
            server.kill()


def url_of(server):
    line = server.stderr.readline()
    assert "is at http://127.0.0.1:" in line, line + server.stderr.read()
    return line.split()[-1]


async def text_of(client, name, **arguments):
    (content,) = (await client.call_tool(name, arguments)).content
    return content.text


async def play_the_solution(client, submit=True):
    play = solve(None, {"task": await text_of(client, "get_task")})
    action = next(play)
    while action["name"] != "submit":
        text = await text_of(client, action["name"], **action["arguments"])
        action = play.send(dict.fromkeys(CHANNELS, text))
    if submit:
        return await client.call_tool("submit", action["arguments"])
    return None


def test_a_client_on_stdio_gets_the_task_and_the_tools_and_is_scored(tmp_path):
    with gymnasium.make(ENV, difficulty="easy", pages=1) as env:
        task, tools = env.reset(seed=3)[0]["task"], env.unwrapped.tools
    options = ["--seed", "3", "--out", str(tmp_path / "run"), "--name", "goose"]
    server = StdioServerParameters(
        command=COMMAND[0], args=[*COMMAND[1:], *EASY, *options], env=dict(os.environ)
    )

    async def play(log):
        async with Client(stdio_client(server, log)) as client:
            assert client.instructions == task == await text_of(client, "get_task")
            first, *listed = (await client.list_tools()).tools
            assert first.name == "get_task"
            assert [
                {"name": t.name, "description": t.description, "parameters": t.input_schema}
                for t in listed
            ] == tools
            malformed = await client.call_tool("bash", {"cmd": "ls"})
            assert malformed.is_error and "it takes command" in malformed.content[0].text
            last = await play_the_solution(client)
            assert [each.text for each in last.content] == [f"Submitted.\n{OVER}"]
            assert not last.is_error and last.structured_content is None
            assert await text_of(client, "bash", command="ls") == OVER

    with (tmp_path / "stderr").open("w") as log:
        asyncio.run(play(log))
    assert (tmp_path / "stderr").read_text().endswith("Score: 1.000\n")
    folder = RunFolder(tmp_path / "run")
    (result,) = folder.results()
    expected = {"env": ENV, "seed": 3, "score": 1.0, "agent": "goose", "claim": "works"}
    assert expected.items() <= result.items()
    assert len(folder.trajectory(result)["steps"]) == 1 + result["steps"]
    assert folder.state(result).steps == result["steps"]

    evaluate(ENV, noop, seeds=[3], workers=0, difficulty="easy", pages=1, out=tmp_path / "eval")
    of_an_eval = RunFolder(tmp_path / "eval")
    assert result.keys() == of_an_eval.results()[0].keys()
    assert folder.settings().keys() == of_an_eval.settings().keys()


@pytest.mark.acceptance
def test_http_clients_that_leave_are_submitted_for_into_one_folder(tmp_path):
    async def work_without_submitting(url):
        async with Client(url) as client:
            await play_the_solution(client, submit=False)

    async def only_read_the_task(url):
        async with Client(url, mode="legacy") as client:
            assert "Today is" in await text_of(client, "get_task")

    with (
        started("--port", 0, "--out", tmp_path) as interrupted,
        started("--port", 0, "--out", tmp_path, "--idle-timeout", 3) as abandoned,
    ):
        asyncio.run(work_without_submitting(url_of(interrupted)))
        asyncio.run(only_read_the_task(url_of(abandoned)))
        assert abandoned.wait() == 0
        os.killpg(interrupted.pid, signal.SIGINT)
        assert interrupted.wait() == 0
        assert interrupted.stderr.read().endswith("Score: 1.000\n")
        said = abandoned.stderr.read()
    assert said.endswith("Score: 0.000\n")
    folder = RunFolder(tmp_path)
    results = folder.results()
    assert [(each["run"], each["score"]) for each in results] == [(0, 0.0), (1, 1.0)]
    assert folder.settings()["runs"] == 2
    assert [folder.trajectory(each)["steps"][-1]["source"] for each in results] == ["system"] * 2
    checks = folder.trajectory(results[0])["extra"]["checks"]
    assert checks and not any(check["detail"] in said for check in checks if check["detail"])

    other = subprocess.run([*COMMAND, ENV, "--out", tmp_path], capture_output=True, text=True)
    assert other.returncode == 2 and "holds a different run" in other.stderr
    assert folder.results() == results
    report = [*COMMAND[:-1], "report", tmp_path]
    assert "0.500" in subprocess.check_output(report, text=True, cwd=tmp_path)


def test_an_episode_is_graded_though_the_client_kills_the_server_in_mid_call(tmp_path):
    command = {"name": "bash", "arguments": {"command": "sleep 1; echo kept > note"}}
    messages = [
        *HELLO,
        {"id": 2, "method": "tools/call", "params": command},
        {"id": 3, "method": "tools/call", "params": {"name": "get_task"}},
    ]
    with started("--out", tmp_path) as server:
        send(server, *messages)
        while json.loads(server.stdout.readline())["id"] == 1:
            pass
        os.killpg(server.pid, signal.SIGKILL)
        server.stdout.close()
        said = server.stderr.read()
    assert said.endswith("Score: 0.000\n") and "Traceback" not in said
    (result,) = RunFolder(tmp_path).results()
    assert "+kept" in RunFolder(tmp_path).trajectory(result)["extra"]["diff"]


def test_http_refuses_web_pages_and_ends_at_the_step_budget():
    async def play(url):
        async with Client(url) as client:
            return await text_of(client, "bash", command="echo $((6 * 7))")

    with started("--port", 0, "--max-steps", 1) as server:
        url = url_of(server)
        for header, status in (("Origin", 403), ("Host", 421)):
            value = "http://shop.example" if header == "Origin" else "shop.example"
            headers = {header: value, "Content-Type": "application/json"}
            with pytest.raises(urllib.error.HTTPError) as refused:
                urllib.request.urlopen(urllib.request.Request(url, b"{}", headers))
            assert refused.value.code == status
        said = asyncio.run(play(url))
        assert "42" in said and said.endswith(OVER)
        assert "Score: 0.000\n" in iter(server.stderr.readline, "")


def test_an_episode_is_kept_if_another_run_takes_its_folder(tmp_path):
    plan = Plan.make(ENV, seeds=[0], difficulty="easy", pages=1)
    with plan.recipes[ENV].make() as env:
        played = play_episode(env, noop, 0)
    slow, quick = (
        RunRecorder(RunFolder(tmp_path / "run"), plan, name) for name in ("slow", "quick")
    )
    folders = [recorder.add(played) for recorder in (quick, slow)]
    assert folders[0] == tmp_path / "run" and folders[1].parent == tmp_path
    agents = [[result["agent"] for result in RunFolder(each).results()] for each in folders]
    assert agents == [["quick"], ["slow"]]


def send(server, *messages):
    server.stdin.writelines(json.dumps({"jsonrpc": "2.0", **m}) + "\n" for m in messages)
    server.stdin.flush()


SLOW = {"name": "bash", "arguments": {"command": "sleep 1"}}
CALL = {"id": 2, "method": "tools/call", "params": SLOW}
PING = {"id": 3, "method": "ping"}
CANCEL = {"method": "notifications/cancelled", "params": {"requestId": 2}}


@pytest.mark.parametrize(
    "rounds",
    [[], [HELLO, [{"id": 2, "method": "tools/list"}]], [HELLO, [CALL, PING], [CANCEL]]],
    ids=["no client", "calls not approved", "timed out"],
)
def test_a_client_that_completed_no_call_is_a_set_up_fault(tmp_path, rounds):
    with started("--out", tmp_path) as server:
        for messages in rounds:
            send(server, *messages)
            if any("id" in each for each in messages):
                server.stdout.readline()
        _, said = server.communicate()
    assert server.returncode == 1 and "No client completed a tool call" in said
    assert "Score" not in said and "Traceback" not in said
    assert RunFolder(tmp_path).results() == []


def test_an_http_client_that_only_connected_is_a_set_up_fault(tmp_path):
    async def connect(url):
        async with Client(url) as client:
            await client.list_tools()

    with started("--port", 0, "--out", tmp_path, "--idle-timeout", 2) as server:
        asyncio.run(connect(url_of(server)))
        assert server.wait() == 1 and "No client completed a tool call" in server.stderr.read()
    assert RunFolder(tmp_path).results() == []


def test_bad_input_is_named_without_a_traceback():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        busy = [ENV, "--port", str(taken.getsockname()[1])]
        for arguments, reason in ((["all"], "There is no env 'all'"), (busy, "already in use")):
            done = subprocess.run([*COMMAND, *arguments], capture_output=True, text=True)
            assert done.returncode and not done.stdout
            assert reason in done.stderr and "Traceback" not in done.stderr


def test_a_screenshot_reaches_the_client_and_keeps_its_episode_out_of_an_export(tmp_path):
    async def look(url):
        async with Client(url) as client:
            text, picture = (await client.call_tool("browser_screenshot", {})).content
            await client.call_tool("submit", {})
        assert "attached" in text.text
        assert picture.mime_type == "image/png" and picture.data.startswith("iVBORw0KGgo")

    with started("--port", 0, "--screenshots", "--out", tmp_path) as server:
        asyncio.run(look(url_of(server)))
        assert "is recorded" in server.stderr.readline()
    export = [*COMMAND[:-1], "export", tmp_path, "--min-score", "0"]
    assert "1 with screenshots" in subprocess.run(export, capture_output=True, text=True).stderr
