"""Random text that follows from a seed."""

import hashlib
from dataclasses import dataclass, field
from functools import lru_cache

from stripe_gym.simulator.json_text import encode


@dataclass(slots=True)
class Draws:
    """Each purpose has its own stream, which no other purpose disturbs."""

    seed: str
    counts: dict[str, int] = field(default_factory=dict)

    def text(self, purpose: str, length: int, alphabet: str) -> str:
        draw = self.counts[purpose] = self.counts.get(purpose, 0) + 1
        digest = hashlib.shake_256(b"%b%d]" % (_opening(self.seed, purpose), draw)).digest(length)
        return digest.translate(_letter_of_each_byte(alphabet)).decode("latin-1")

    def copy(self, stream: str | None = None) -> "Draws":
        """With `stream`, what the copy draws is unrelated."""
        if stream is None:
            return Draws(self.seed, self.counts.copy())
        seed = hashlib.sha256(encode([self.seed, stream]).encode()).hexdigest()
        return Draws(seed, self.counts.copy())


@lru_cache(maxsize=4096)
def _opening(seed: str, purpose: str) -> bytes:
    """The JSON of `[seed, purpose, draw]` up to the draw."""
    return encode([seed, purpose]).encode()[:-1] + b","


@lru_cache(maxsize=64)
def _letter_of_each_byte(alphabet: str) -> bytes:
    return bytes(ord(alphabet[byte % len(alphabet)]) for byte in range(256))
