"""The loop of a token-exact rollout. The model is always shown the very tokens that it wrote."""

import logging
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass

from stripe_gym.env import INFRA_ERROR, whole_number
from stripe_gym.errors import InfraError
from stripe_gym.rollout.pool import EpisodePool
from stripe_gym.runs.trajectory import CUT, FULL_CONTEXT
from stripe_gym.trainers.chat_template import ChatTemplate
from stripe_gym.trainers.tokens import Tokens
from stripe_gym.wrappers.call_formats import parse_reply
from stripe_gym.wrappers.conversation import Json
from stripe_gym.wrappers.training_episode import ChatEpisode

_COUNTS = range(1, 10**8 + 1)
_LEAST_ROOM = 16  # No call fits in less, and SGLang refuses a prompt that leaves very little.

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Completion:
    """What a model wrote, with the token at which it stopped. `cut` if its server stopped it."""

    token_ids: Sequence[int]
    logprobs: Sequence[float]
    cut: bool = False


Generate = Callable[[list[int], int], Awaitable[Completion]]
"""Takes a prompt's ids and the most tokens to write. Raises `InfraError` in an outage."""


@dataclass(frozen=True)
class TokenRollout:
    """`reward` is the return, or None after an `infra_error`: leave that rollout out."""

    tokens: Tokens
    reward: float | None
    info: Json
    turns: int = 0
    _episode: ChatEpisode | None = None

    def trajectory(self, agent: str = "policy", settings: Json | None = None) -> Json:
        """In ATIF, where each turn has the ids of its whole prompt. So it is built on request."""
        if not self._episode:
            raise InfraError(f"This episode did not start. {self.info['error']}")
        metrics = iter(self.tokens.as_metrics())
        messages = [
            each | {"usage": next(metrics)} if each["role"] == "assistant" else each
            for each in self._episode.conversation.messages
        ]
        return self._episode.transcript.to_atif(agent, settings, messages)


@dataclass(frozen=True)
class _Limits:
    max_length: int
    max_prompt_tokens: int | None
    max_response_tokens: int | None
    max_reply_tokens: int | None
    max_turns: int | None

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if value is not None or name == "max_length":
                whole_number(name, value, _COUNTS)

    def room_after(self, prompt: int) -> int:
        """For all that follows a first prompt of this many tokens."""
        if prompt > (self.max_prompt_tokens or prompt) or self.max_length - prompt < _LEAST_ROOM:
            limit = min(self.max_prompt_tokens or self.max_length, self.max_length)
            raise ValueError(f"The task and the tools take {prompt} tokens. The limit is {limit}.")
        return min(self.max_length - prompt, self.max_response_tokens or self.max_length)


async def rollout(
    pool: EpisodePool,
    row: Mapping[str, object],
    generate: Generate,
    template: ChatTemplate,
    *,
    max_length: int,
    max_prompt_tokens: int | None = None,
    max_response_tokens: int | None = None,
    max_reply_tokens: int | None = None,
    max_turns: int | None = None,
) -> TokenRollout:
    """Plays a row of `tasks()`. An episode that reaches a limit is graded as it stands."""
    limits = _Limits(
        max_length, max_prompt_tokens, max_response_tokens, max_reply_tokens, max_turns
    )
    try:
        episode = await ChatEpisode.open(pool, row)
    except InfraError as error:
        _log.warning("%s, seed %s, did not start: %s", row["env"], row["seed"], error)
        return TokenRollout(Tokens(), None, INFRA_ERROR | {"error": str(error)})
    async with episode:
        tokens = Tokens(template.prompt(episode.conversation.messages, episode.tools))
        limit_reached = None
        try:
            limit_reached = await _converse(episode, tokens, generate, template, limits)
        except InfraError as error:
            _log.warning("%s, seed %s, ends as an infra_error: %s", row["env"], row["seed"], error)
            await episode.fail(error)
        reward = await episode.finish()
    if limit_reached and reward is not None:
        episode.info["end_reason"] = limit_reached
    turns = sum(each["role"] == "assistant" for each in episode.conversation.messages)
    return TokenRollout(tokens, reward, episode.info, turns, episode)


async def _converse(
    episode: ChatEpisode,
    tokens: Tokens,
    generate: Generate,
    template: ChatTemplate,
    limits: _Limits,
) -> str | None:
    """Adds to `tokens` until the episode or the model is done. Returns the limit that ended it."""
    room = limits.room_after(len(tokens.prompt_ids))
    shown: list[int] = []
    for _ in range(limits.max_turns or _COUNTS.stop):
        left = room - len(tokens.response_ids) - len(shown)
        if shown and left < _LEAST_ROOM:
            return FULL_CONTEXT
        prompt = tokens.prompt_ids + tokens.response_ids + shown
        most = min(left, limits.max_reply_tokens or left)
        completion = await generate(prompt, most)
        ids = completion.token_ids
        if not 0 < len(ids) <= most:
            raise InfraError(f"The server was asked for 1 to {most} tokens, and gave {len(ids)}.")
        tokens.add(shown, ids, completion.logprobs)
        reply = parse_reply(template.read(prompt, ids), episode.tools)
        # Not every server says that it cut a reply.
        if cut := completion.cut or (len(ids) == most and not template.has_ended(ids)):
            reply["ending"] = {"stop": CUT}
        following = await episode.reply(reply)
        if not episode.wants_reply:
            return None
        said = episode.conversation.messages[-1 - len(following)]
        shown = template.between(said, None if cut else ids[-1], following)
    return "max_turns"
