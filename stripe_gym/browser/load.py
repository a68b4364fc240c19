"""A busy machine must not fail a sound page, so the browser's deadlines stretch with its load."""

import os

_EASY_LOAD = 2  # Programs that want each CPU.
_MOST_STRETCH = 6


def stretched(seconds: float) -> float:
    stretch = os.getloadavg()[0] / (os.cpu_count() or 1) / _EASY_LOAD
    return seconds * min(max(stretch, 1), _MOST_STRETCH)
