"""When the browser misbehaves on purpose, and what it then says."""

import random
from collections.abc import Collection

LOST_FOCUS = "lost_focus"
RE_RENDER = "re_render"
SLOW_FRAME = "slow_frame"
KINDS = (LOST_FOCUS, RE_RENDER, SLOW_FRAME)

NOTES = {
    LOST_FOCUS: "the focus was lost before all of the input arrived",
    RE_RENDER: "The page was drawn again just then, and its refs are stale. Nothing was done.",
    SLOW_FRAME: "a frame is still loading",
}

_PEACE = 2  # Actions, enough to look again and to repeat what was disturbed.


class Disturbances:
    def __init__(self, rng: random.Random, rate: float, kinds: Collection[str]) -> None:
        self._rng, self._rate, self._kinds = rng, rate, kinds
        self._peace_left = 0

    def draw(self, *possible: str) -> str | None:
        """Which of the `possible` kinds befalls this action, if any."""
        if self._peace_left:
            self._peace_left -= 1
            return None
        allowed = [kind for kind in possible if kind in self._kinds]
        return self._rng.choice(allowed) if allowed and self._rng.random() < self._rate else None

    def happened(self) -> None:
        self._peace_left = _PEACE
