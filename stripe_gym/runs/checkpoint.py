"""An episode just after a deploy: all that is needed to go on from there in another process."""

import io
import json
import zipfile
from dataclasses import dataclass
from typing import Self

from stripe_gym.runs.fields import Json
from stripe_gym.task import Observation

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Checkpoint:
    snapshot: bytes  # `Snapshot.to_bytes()`.
    observation: Observation  # The deploy's, which the agent has not seen yet.
    trajectory: Json  # These three are what each `Restorable` saved.
    agent: Json
    wrappers: list[Json]  # Outermost first.

    def to_bytes(self) -> bytes:
        """A zip archive of `snapshot.zip` and `play.json`."""
        play: Json = {"format": FORMAT_VERSION, **vars(self)}
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            archive.writestr("snapshot.zip", play.pop("snapshot"))
            archive.writestr("play.json", json.dumps(play), zipfile.ZIP_DEFLATED)
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, stored: bytes) -> Self:
        """Raises `ValueError` for anything but a whole checkpoint."""
        try:
            with zipfile.ZipFile(io.BytesIO(stored)) as archive:
                play = json.loads(archive.read("play.json"))
                if (found := play.pop("format")) != FORMAT_VERSION:
                    raise ValueError(f"Format {found!r} needs a newer stripe_gym.")
                return cls(archive.read("snapshot.zip"), **play)
        except Exception as error:  # zipfile and its codecs raise many kinds.
            raise ValueError(f"This is not a whole checkpoint. {error}") from error
