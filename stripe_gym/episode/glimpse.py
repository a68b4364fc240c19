"""An episode in brief, for someone who looks on while another thread plays it."""

import base64
import json
from typing import Any

from stripe_gym.episode.episode import Episode
from stripe_gym.text import clip

_CHARACTERS = 1000


def glimpse(episode: Episode) -> dict[str, Any]:
    steps, latest = episode.latest
    picture = episode.browser.peek()
    return {
        "env": episode.instance.env_id,
        "seed": episode.instance.seed,
        "steps": steps,
        "milestones": {name: bool(reached) for name, reached in episode.milestones.items()},
        "latest": [
            {
                "name": step.name,
                "arguments": json.dumps(step.arguments, ensure_ascii=False)[:_CHARACTERS],
                "shown": clip(step.shown, _CHARACTERS),
                "failed": step.is_error,
            }
            for step in latest
        ],
        "picture": picture and base64.b64encode(picture).decode(),
    }
