"""An episode as one sequence of tokens, and the way to and from ATIF's fields."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Self

from stripe_gym.wrappers.conversation import Json


@dataclass
class Tokens:
    """`loss_mask` and `logprobs` have an entry for each of `response_ids`.

    Both are 0 at the tokens that the model did not write.
    """

    prompt_ids: list[int] = field(default_factory=list)
    response_ids: list[int] = field(default_factory=list)
    loss_mask: list[int] = field(default_factory=list)
    logprobs: list[float] = field(default_factory=list)

    @classmethod
    def from_trajectory(cls, trajectory: Json) -> Self:
        turns = [
            step.get("metrics") or {} for step in trajectory["steps"] if step["source"] == "agent"
        ]
        names = ("prompt_token_ids", "completion_token_ids", "logprobs")
        if not turns or any(turn.get(name) is None for turn in turns for name in names):
            raise ValueError("This trajectory has no token ids and log-probabilities.")
        tokens = cls(list(turns[0]["prompt_token_ids"]))
        for turn in turns:
            prompt, ids, logprobs = (turn[name] for name in names)
            known = tokens.prompt_ids + tokens.response_ids
            if prompt[: len(known)] != known:
                raise ValueError("This trajectory's prompts do not each extend the one before.")
            tokens.add(prompt[len(known) :], ids, logprobs)
        return tokens

    def add(self, shown: Sequence[int], ids: Sequence[int], logprobs: Sequence[float]) -> None:
        """Adds what the model was shown since its last reply, and its next one."""
        if len(ids) != len(logprobs):
            raise ValueError(
                f"A reply has {len(ids)} tokens and {len(logprobs)} log-probabilities."
            )
        self.response_ids += [*shown, *ids]
        self.loss_mask += [0] * len(shown) + [1] * len(ids)
        self.logprobs += [*[0.0] * len(shown), *logprobs]

    def as_metrics(self) -> list[Json]:
        """ATIF's `metrics` for each reply."""
        turns, end = [], 0
        for is_reply, run in groupby(self.loss_mask):
            start, end = end, end + len(list(run))
            if is_reply:
                turns.append(
                    {
                        "prompt_tokens": len(self.prompt_ids) + start,
                        "completion_tokens": end - start,
                        "prompt_token_ids": self.prompt_ids + self.response_ids[:start],
                        "completion_token_ids": self.response_ids[start:end],
                        "logprobs": self.logprobs[start:end],
                    }
                )
        return turns
