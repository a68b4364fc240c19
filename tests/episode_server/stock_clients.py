"""Runs in OpenEnv's own environment. It starts a server, plays on it, and prints what it saw."""

import asyncio
import contextlib
import io
import json
import os
import subprocess
import sys

from openenv.cli._validation import validate_running_environment
from openenv.core import GenericEnvClient, MCPToolClient
from openenv.core.env_server import CallToolAction, ListToolsAction
from openenv.core.harness import (
    HarnessRunLimits,
    MCPHarnessAdapter,
    ModelStepResult,
    StepEnvSessionAdapter,
    VerifyResult,
    build_harness_rollout_func,
)
from openenv.core.llm_client import LLMResponse, ToolCall

TOKEN = os.environ["STRIPE_GYM_TOKEN"]
BEARER = {"Authorization": f"Bearer {TOKEN}"}
PATIENT = {"headers": BEARER, "message_timeout_s": 300}
ROUNDS = {"env": "Rounds-v0", "rounds": 2}
SUBMIT, DEPLOY = ({"name": name, "arguments": {}} for name in ("submit", "deploy"))


def answer(text):
    return {"name": "write_file", "arguments": {"path": "answer", "content": text}}


def raised(function, *arguments, **keywords):
    try:
        return f"Nothing was raised: {function(*arguments, **keywords)}"
    except (RuntimeError, ConnectionError) as error:
        return str(error)


def whole_episode(url, row, actions):
    with GenericEnvClient(url, **PATIENT).sync() as client:
        results = [client.reset(**row), *map(client.step, actions)]
    return {name: [vars(each)[name] for each in results] for name in vars(results[0])}


def refusals(url):
    with GenericEnvClient(url, **PATIENT).sync() as trunk:
        key = trunk.reset(**ROUNDS).metadata["fork_key"]
        trunk.step(answer("outage"))
        branch = trunk.new_session()
        branch.reset(fork=key)
        return {
            "full": raised(trunk.new_session().reset, **ROUNDS),
            "infra_error": [raised(branch.step, action) for action in (DEPLOY, SUBMIT)],
            "no_token": raised(GenericEnvClient(url).sync().connect),
        }


async def by_mcp(url):
    async with MCPToolClient(url, message_timeout_s=300) as client:
        task = (await client.reset(**ROUNDS)).observation.task
        tools = await client.list_tools()
        assert (await client.step(ListToolsAction())).observation.tools == tools
        await client.step(
            CallToolAction(tool_name="write_file", arguments=answer("1")["arguments"])
        )
        texts = [await client.call_tool(name) for name in ("deploy", "bash", "submit")]
        last = await client.step(CallToolAction(tool_name="submit"))
    names = [tool.name for tool in tools]
    return {"task": task, "tools": names, "texts": texts, "ending": [last.reward, last.done]}


class Sessions:
    """For OpenEnv's own rollout function, which TRL's trainers take."""

    def __init__(self, url):
        self.url = url

    def create(self, task):
        with MCPToolClient(self.url, **PATIENT).sync() as lister:
            tools = lister.list_tools()
        client = GenericEnvClient(self.url, **PATIENT)

        def verify(transcript, final_state, last, state):
            last = last if last and last.done else client.step(SUBMIT)
            return VerifyResult(env_reward=last.reward, done=True)

        return StepEnvSessionAdapter(
            client,
            reset_kwargs=task,
            tool_specs=tools,
            action_builder=lambda name, arguments: {"name": name, "arguments": arguments},
            initial_messages_builder=lambda first, _: [
                {"role": "user", "content": first.observation["task"]}
            ],
            verify_builder=verify,
        )


def by_rollout_function(url, actions):
    def model(messages, tools, sampling):
        action = actions[len(messages) // 2]
        calls = [ToolCall(id="1", name=action["name"], args=action["arguments"])]
        return ModelStepResult(LLMResponse(content="", tool_calls=calls))

    roll_out = build_harness_rollout_func(
        session_factory=Sessions(url),
        harness_adapter=MCPHarnessAdapter(),
        model_step_builder=lambda *_: model,
        limits=HarnessRunLimits(max_turns=2),
    )
    return roll_out([ROUNDS], None)["env_reward"]


def printed_by(examples, url):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(examples.replace("http://127.0.0.1:8000", url), {})
    return printed.getvalue()


def main(command, row, actions, examples):
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = f"http://127.0.0.1:{server.stdout.readline().rpartition(':')[2].strip()}"
            with_token = url.replace("://", f"://anyone:{TOKEN}@")
            seen = {
                "episode": whole_episode(url, row, actions),
                "examples": printed_by(examples, with_token),
                "mcp": asyncio.run(by_mcp(with_token)),
                "cut_short": by_rollout_function(url, [answer("1"), DEPLOY]),
                "failed_rollout": raised(by_rollout_function, url, [answer("outage"), DEPLOY]),
                "validation": validate_running_environment(with_token, 60)["summary"],
                **refusals(url),
            }
            left_open = GenericEnvClient(url, **PATIENT).sync()
            left_open.reset(**ROUNDS)
        finally:
            server.terminate()
    print(json.dumps(seen | {"status": server.returncode}))


if __name__ == "__main__":
    main(**json.load(sys.stdin))
