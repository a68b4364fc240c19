"""The name of one generated task, and the random streams that follow from it."""

import hashlib
import json
import random
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

SPLITS = ("train", "test")
DIFFICULTIES = ("easy", "medium", "hard")

Setting = int | str


@dataclass(frozen=True)
class Instance:
    env_id: str
    split: str
    difficulty: str
    seed: int
    # The env's own, such as `level`. Each is a `Setting`, of the type that its task allows.
    settings: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name, allowed in (("split", SPLITS), ("difficulty", DIFFICULTIES)):
            if (value := getattr(self, name)) not in allowed:
                raise ValueError(f"{name} must be one of {', '.join(allowed)}, not {value!r}")

    @property
    def name(self) -> str:
        """It differs between any two instances, even those that differ only in settings."""
        settings = json.dumps(dict(self.settings), sort_keys=True) if self.settings else ""
        return self.key(f"name{settings}")[:16]

    @property
    def plain_name(self) -> str:
        """The name without the settings, which is what results that lack `settings` hold."""
        return self.key("name")[:16]

    def key(self, stream: str) -> str:
        """A hash for one purpose. Streams tell nothing about each other, nor seeds about theirs.

        Settings leave it alone, so that a seed has one business at every size.
        """
        parts = [self.env_id, self.split, self.difficulty, self.seed, stream]
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()

    def random(self, stream: str) -> random.Random:
        return random.Random(self.key(stream))
