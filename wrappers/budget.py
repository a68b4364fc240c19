"""Shorter observations, for a small context."""

import re
from typing import Any

import gymnasium
from gymnasium.utils import RecordConstructorArgs

from stripe_gym.agent import Env
from stripe_gym.env import whole_number
from stripe_gym.task import Observation
from stripe_gym.text import clip
from stripe_gym.wrappers.checks import require_channels
from stripe_gym.wrappers.stateless import Stateless

_CUT = re.compile(r"\n\[\.\.\. (\d{1,15}) characters cut(: [^\n]*)? \.\.\.\]\n")
_REMEDY = "ask for a smaller part"


class ObservationBudget(
    gymnasium.ObservationWrapper[Observation, Any, Observation], RecordConstructorArgs, Stateless
):
    """Cuts what a tool shows to `max_characters`, keeping its head and tail. The task is whole."""

    def __init__(self, env: Env, max_characters: int = 2000) -> None:
        RecordConstructorArgs.__init__(self, max_characters=max_characters)
        super().__init__(env)
        require_channels(self)
        self._limit = whole_number("max_characters", max_characters, range(100, 10**6 + 1))

    def observation(self, observation: Observation) -> Observation:
        return {
            channel: text if channel == "task" else self._shorten(text)
            for channel, text in observation.items()
        }

    def _shorten(self, text: str) -> str:
        # The env may have cut the text already. The new note counts that cut too.
        kept = clip(text, self._limit, remedy=_REMEDY)
        notes = [note for note in _CUT.finditer(text) if note[0] not in kept]
        already_cut = sum(int(note[1]) - len(note[0]) for note in notes)
        return clip(text, self._limit, already_cut, _REMEDY)
