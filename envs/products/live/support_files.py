"""Lays support's notes out as an agent reads them."""

from collections import defaultdict
from collections.abc import Sequence
from textwrap import indent

from stripe_gym.envs.common.accounts import day_of
from stripe_gym.envs.products.live.support_notes import writers
from stripe_gym.simulator.store import Json


def monthly_files(notes: Sequence[Json]) -> dict[str, str]:
    """By name. An entry is one note, or a week's hand-over, which stands where it ends."""
    entries: dict[object, list[Json]] = defaultdict(list)
    for note in notes:
        day = day_of(note["at"])
        week = note["by"], day.month, day.isocalendar()[:2]
        entries[week if writers()[note["by"]].get("hands_over") else note["number"]].append(note)
    months: dict[str, list[str]] = defaultdict(list)
    for entry in sorted(entries.values(), key=lambda each: each[-1]["number"]):
        months[f"{day_of(entry[0]['at']):%Y-%m}.txt"].append(_entry(entry))
    return {name: "\n\n".join(texts) + "\n" for name, texts in months.items()}


def _entry(notes: Sequence[Json]) -> str:
    last = notes[-1]
    if len(notes) == 1:
        return f"[Case {last['number']}] {day_of(last['at'])}, {last['by']}\n{last['text']}"
    items = (
        f"- {each['number']} ({day_of(each['at']):%a}): {indent(each['text'], '  ').lstrip()}"
        for each in notes
    )
    return "\n".join([f"[Hand-over of cases] {day_of(last['at'])}, {last['by']}", *items])
