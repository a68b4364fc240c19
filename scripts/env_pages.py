"""Writes docs/envs/ID.md for each env, from its task's docstring and its oracle's episodes."""

import inspect
import json
import re
import sys
from pathlib import Path
from typing import Any

import gymnasium
from jinja2 import Template
from PIL import Image
from tokenizers import Tokenizer

from stripe_gym import baselines
from stripe_gym.instance import DIFFICULTIES
from stripe_gym.registry import env_ids, task_of
from stripe_gym.rollout.play import play
from stripe_gym.task import load_task

HERE = Path(__file__).parent
PAGES = HERE.parent / "docs/envs"
TOKENIZER = Tokenizer.from_pretrained("openai-community/gpt2").compile()


def count_tokens(trajectory: dict[str, Any]) -> int:
    """Of the tool schemas, the task, and every call and result."""
    texts = [json.dumps(trajectory["agent"]["tool_definitions"])]
    for step in trajectory["steps"]:
        texts += [step["message"], *map(json.dumps, step.get("tool_calls", []))]
        texts += [each["content"] for each in step.get("observation", {}).get("results", [])]
    return sum(len(TOKENIZER.encode(text)) for text in texts)


class Camera(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Keeps the browser's first sight of something of Stripe's."""

    picture: Any = None

    def step(self, action: Any) -> Any:
        result = super().step(action)
        shows_stripe = re.search(r"(?m)^ *iframe|^url: https://checkout", result[0]["browser"])
        if self.picture is None and shows_stripe:
            self.picture = self.render()
        return result


def page(env_id: str) -> str:
    task, episodes = load_task(task_of(env_id)), {}
    for difficulty in DIFFICULTIES:
        with Camera(gymnasium.make(env_id, difficulty=difficulty, render_mode="rgb_array")) as env:
            trajectory = play(env, baselines.oracle, 0).trajectory
        text = trajectory["steps"][0]["message"]
        episodes[difficulty] = trajectory["extra"] | {
            "tokens": count_tokens(trajectory),
            "task": text,
        }
    if env.picture is not None:
        Image.fromarray(env.picture).quantize().save(PAGES / f"{env_id}.png", optimize=True)
    template = Template((HERE / "env_page.md.jinja").read_text(), trim_blocks=True)
    facts = {"about": inspect.getdoc(task), "has_picture": env.picture is not None}
    return template.render(id=env_id, task=task, episodes=episodes, **facts)


if __name__ == "__main__":
    for each in sys.argv[1:] or env_ids():
        (PAGES / f"{each}.md").write_text(page(each) + "\n")
        print(f"Wrote docs/envs/{each}.md")
