"""Comments that mark an optional feature's lines in a file that it shares.

Patches for features that touch the same lines would not combine, and marked lines do.
"""

import re
from collections.abc import Collection

_MARKER = re.compile(
    r"[ \t]*(?:#|//|--|\{?/\*|\{#|<!--) ?<(?:feature (\w+)(/?)|/feature)> ?(?:\*/\}?|#\}|-->)?\s*$"
)


def marked_features(text: str) -> set[str]:
    return set(re.findall(r"<feature (\w+)", text))


def with_features(text: str, features: Collection[str]) -> str:
    """The text with no marker, and without the lines of any other feature."""
    if "feature" not in text:
        return text
    kept: list[str] = []
    inside: list[str] = []
    blanks_before_cut = None
    for number, line in enumerate(text.splitlines(keepends=True), 1):
        marker = _MARKER.search(line)
        owners = inside
        if marker and marker[2]:
            owners, line = [*inside, marker[1]], line[: marker.start()] + "\n"
        elif marker and not marker.start() and (marker[1] or inside):
            inside = [*inside, marker[1]] if marker[1] else inside[:-1]
            owners = [""]
        elif re.search("<feature |</feature", line):
            raise ValueError(f"Line {number} has a marker that is out of place: {line.strip()}")
        if not all(each in features for each in owners):
            blanks_before_cut = _blanks_at_end(kept)
        elif line.strip():
            kept.append(line)
            blanks_before_cut = None
        elif blanks_before_cut:  # The gaps on both sides of a cut become one.
            blanks_before_cut -= 1
        else:
            kept.append(line)
    if inside:
        raise ValueError(f"The lines of {inside[-1]} never end.")
    return "".join(kept[: len(kept) - _blanks_at_end(kept)])


def _blanks_at_end(lines: list[str]) -> int:
    return next((count for count, line in enumerate(reversed(lines)) if line.strip()), 0)
