"""Writes docs/envs/ID.md for each env, from its task's docstring and its oracle's episodes."""

import inspect
import json
from pathlib import Path
from typing import Any

import gymnasium
from jinja2 import Template
from tokenizers import Tokenizer

from stripe_gym import baselines
from stripe_gym.instance import DIFFICULTIES
from stripe_gym.registry import env_ids, task_of
from stripe_gym.rollout.play import play
from stripe_gym.task import load_task

HERE = Path(__file__).parent
TOKENIZER = Tokenizer.from_pretrained("openai-community/gpt2").compile()


def count_tokens(trajectory: dict[str, Any]) -> int:
    """Of the tool schemas, the task, and every call and result."""
    texts = [json.dumps(trajectory["agent"]["tool_definitions"])]
    for step in trajectory["steps"]:
        texts += [step["message"], *map(json.dumps, step.get("tool_calls", []))]
        texts += [each["content"] for each in step.get("observation", {}).get("results", [])]
    return sum(len(TOKENIZER.encode(text)) for text in texts)


def page(env_id: str) -> str:
    task, episodes = load_task(task_of(env_id)), {}
    for difficulty in DIFFICULTIES:
        with gymnasium.make(env_id, difficulty=difficulty) as env:
            trajectory = play(env, baselines.oracle, 0).trajectory
        text = trajectory["steps"][0]["message"]
        episodes[difficulty] = trajectory["extra"] | {
            "tokens": count_tokens(trajectory),
            "task": text,
        }
    template = Template((HERE / "env_page.md.jinja").read_text(), trim_blocks=True)
    return template.render(id=env_id, about=inspect.getdoc(task), task=task, episodes=episodes)


if __name__ == "__main__":
    (folder := HERE.parent / "docs/envs").mkdir(exist_ok=True)
    for each in env_ids():
        (folder / f"{each}.md").write_text(page(each) + "\n")
        print(f"Wrote docs/envs/{each}.md")
