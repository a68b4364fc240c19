"""A model for Inspect that follows a script, and an agent. It runs in Inspect's environment."""

import json
import os
from pathlib import Path

import psutil
from inspect_ai.agent import agent, react
from inspect_ai.model import ModelAPI, ModelOutput, ModelUsage, modelapi
from inspect_ai.solver._task_state import sample_state

from stripe_gym.harnesses.inspect.sample import episode_tools


@modelapi(name="scripted")
class Scripted(ModelAPI):
    """SCRIPTS is a JSON file with a list of replies for each seed. The last one is repeated."""

    async def generate(self, input, tools, tool_choice, config):
        scripts = json.loads(Path(os.environ["SCRIPTS"]).read_text())
        script = scripts[sample_state().metadata["seed"]]
        reply = script[min(sum(each.role == "assistant" for each in input), len(script) - 1)]
        if reply == "crash":
            raise RuntimeError("The model's server is down.")
        if isinstance(reply, str):
            output = ModelOutput.from_content("scripted", reply)
        else:
            output = ModelOutput.for_tool_call("scripted", reply["name"], reply["arguments"])
        output.usage = ModelUsage(input_tokens=90, output_tokens=10, total_tokens=100)
        sandboxes = [each for each in psutil.Process().children() if each.name() == "bwrap"]
        output.metadata = {"sandboxes": len(sandboxes), "tools": [each.name for each in tools]}
        return output


@agent
def reacting():
    return react(tools=[episode_tools()], submit=False)
