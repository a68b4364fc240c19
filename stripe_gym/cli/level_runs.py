"""`eval` at several levels: an ordinary run for each, side by side in one folder."""

import re
from collections.abc import Callable
from pathlib import Path

from stripe_gym.rollout.plan import Plan
from stripe_gym.runs.folder import RunFolder

_MOST_LEVELS = 1000


def level_runs(
    text: str | None, out: Path, plan_at: Callable[[int | None], Plan]
) -> list[tuple[Plan, RunFolder]]:
    """`text` is what `--level` was given. Every level is checked before any is played."""
    if text is None or re.fullmatch(r"\s*[0-9]{1,9}\s*", text):
        if runs_in(out):
            raise ValueError(f"{out} holds runs at several levels. Choose another folder.")
        return [(plan_at(None if text is None else int(text)), RunFolder(out))]
    plans = {level: plan_at(level) for level in _parse(text)}
    recipes = next(iter(plans.values())).recipes
    if without := [env for env in recipes if "level" not in recipes[env].arguments]:
        raise ValueError(f"Several levels need envs that have levels, unlike {without[0]}.")
    if (out.expanduser() / "run.json").exists():
        raise ValueError(f"{out} holds a single run. For several levels, choose another folder.")
    return [(plan, RunFolder(out / f"level-{level:02}")) for level, plan in plans.items()]


def runs_in(out: Path) -> list[RunFolder]:
    """Those of every command so far, which may have asked for other levels."""
    return [RunFolder(path.parent) for path in sorted(out.expanduser().glob("level-*/run.json"))]


def _parse(text: str) -> list[int]:
    levels: set[int] = set()
    for part in text.split(","):
        found = re.fullmatch(r"\s*([0-9]{1,9})\s*(?::\s*([0-9]{1,9})\s*)?", part)
        span = range(int(found[1]), int(found[2] or int(found[1]) + 1)) if found else range(0)
        if not 0 < len(span) <= _MOST_LEVELS:
            raise ValueError(f"--level takes 3, a list as in 1,5,10, or 1:11 for 1 to 10: {text!r}")
        levels.update(span)
    return sorted(levels)
