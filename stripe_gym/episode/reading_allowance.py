"""How much the terminal and the browser may show over a whole episode."""

from stripe_gym.errors import ToolError
from stripe_gym.text import clip

COUNTED_CHANNELS = ("terminal", "browser")
LEAST_CHARACTERS = 400  # What an observation can always show.
PICTURE_CHARACTERS = 16_000  # A page of small print holds about this many.
_USED_UP = f"[The reading allowance is used up, so output is cut to {LEAST_CHARACTERS} characters.]"


class ReadingAllowance:
    def __init__(self, limit: int | None, used: int = 0) -> None:
        """With no `limit` it only counts, since a fork may be given one."""
        self.limit, self.used = limit, used

    def check_room_for_picture(self) -> None:
        if self.limit is not None and self.limit - self.used < PICTURE_CHARACTERS:
            raise ToolError(
                f"A screenshot counts as {PICTURE_CHARACTERS:,} characters, "
                "and less than that is left of the reading allowance."
            )

    def show(self, channel: str, text: str) -> str:
        """What the agent sees of `text`. The notes that it adds are free."""
        if channel not in COUNTED_CHANNELS:
            return text
        before = self.used
        if self.limit is None:
            self.used += len(text)
            return text
        room = max(self.limit - before, LEAST_CHARACTERS)
        self.used += min(len(text), room)
        if len(text) > room or before < self.limit <= self.used:
            return f"{clip(text, room)}\n{_USED_UP}"
        if before < self.limit and 10 * self.used // self.limit > 10 * before // self.limit:
            left = self.limit - self.used
            return f"{text}\n[Reading allowance: {left:,} of {self.limit:,} characters left.]"
        return text
