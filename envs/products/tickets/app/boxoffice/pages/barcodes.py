"""Code 39, which the scanners at the doors read."""

from boxoffice import codes

# A character is five bars and four gaps. Two bars are wide, and one gap: its row here says which
# gap, and its place in the row which bars.
_ROWS = {1: "1234567890", 2: "ABCDEFGHIJ", 3: "KLMNOPQRST", 0: "UVWXYZ-. *"}
_WIDE_BARS = ((0, 4), (1, 4), (0, 1), (2, 4), (0, 2), (1, 2), (3, 4), (0, 3), (1, 3), (2, 3))
_NARROW, _WIDE = 1, 3


def _widths(character: str) -> list[int]:
    """Of a bar, a gap, a bar and so on, up to the gap before the next character."""
    for wide_gap, row in _ROWS.items():
        if character in row:
            wide_bars = _WIDE_BARS[row.index(character)]
            widths = []
            for place in range(5):
                widths.append(_WIDE if place in wide_bars else _NARROW)
                widths.append(_WIDE if place == wide_gap else _NARROW)
            return widths
    raise ValueError(f"Code 39 has no {character!r}.")


def bars(code: str) -> list[tuple[int, int]]:
    """Where each bar starts, and how wide it is."""
    found, position = [], 0
    for character in f"*{codes.normalised(code)}*":
        for index, width in enumerate(_widths(character)):
            if index % 2 == 0:
                found.append((position, width))
            position += width
    return found
