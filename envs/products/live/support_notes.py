"""Composes support's notes from the wordings in `wordings/`. `writers.toml` explains them."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from stripe_gym.envs.common.templates import package_data
from stripe_gym.envs.products.live.books import Holder
from stripe_gym.envs.products.live.support_sums import Sums
from stripe_gym.envs.products.live.traffic import Traffic
from stripe_gym.simulator.store import Json

_FILES = ("in_stripe", "outside", "afterwards", "noise")
_HELD_OUT = 4  # Every fourth wording of a list is for the `test` split alone.
_TERSE = 75  # Characters.
_SLOT = re.compile(r"\{(\w+)\}")
_SENTENCE = re.compile(r'(^|[.?!] |\n")([a-z])(?![\w.]*[@_])')
_WORD = re.compile(r"\S+")


class Facts(NamedTuple):
    """What a note may tell."""

    who: str = ""
    amount: int = 0
    total: int = 0
    means: str = ""  # A table of `[means]`.
    follows: Json | None = None  # The earlier note that it goes back to.


@cache
def wordings() -> dict[str, list[str]]:
    """By kind."""
    tables = (package_data(__package__, f"wordings/{name}.toml") for name in _FILES)
    return {kind: texts for table in tables for kind, texts in table.items()}


def writers() -> dict[str, Json]:
    return dict(_parts()["writers"])


def for_split(texts: Sequence[str], split: str) -> list[str]:
    return [each for n, each in enumerate(texts, 1) if split == "test" or n % _HELD_OUT]


def write(t: Traffic[Any], holder: Holder, kind: str, facts: Facts) -> Json:
    """Adds a note to the books, in one of the wordings that have been used least."""
    notes, earlier = t.books.notes, facts.follows or {}
    used = Counter(wordings()[kind][each["wording"]] for each in notes if each["kind"] == kind)
    texts = for_split(wordings()[kind], t.g.company.split)
    wording = min(t.rng.sample(texts, len(texts)), key=used.__getitem__)
    writer = t.rng.choice(_writers_for(wording, earlier.get("by")))
    note = {
        "number": (notes[-1]["number"] if notes else t.rng.randrange(1000, 8000))
        + t.rng.randint(1, 4),
        "at": t.g.account.now,
        "by": writer,
        "text": compose(t, wording, writers()[writer], holder.currency, facts),
        "party": holder.party,
        "kind": kind,
        "wording": wordings()[kind].index(wording),
        "follows": earlier.get("number"),
    }
    notes.append(note)
    return note


def compose(t: Traffic[Any], wording: str, writer: Json, currency: str, facts: Facts) -> str:
    rng, company = t.rng, t.g.company
    sums = Sums(currency, company.currency, writer["sums"], rng)
    phrases: Mapping[str, list[str]] = _parts()["phrases"] | _parts()["means"].get(facts.means, {})
    values = {
        "who": facts.who,
        "amount": sums.of(facts.amount),
        "total": sums.of(facts.total),
        "part": sums.part(facts.amount, facts.total),
        "number": str((facts.follows or {}).get("number")),
    }

    def fill(text: str, amount: str) -> str:
        def slot(match: re.Match[str]) -> str:
            name = match[1].removesuffix("_part")
            if name not in phrases:
                return amount if name == "amount" else values[name]
            phrase = rng.choice(for_split(phrases[name], company.split))
            return fill(phrase, amount if name == match[1] else values["part"])

        return _SLOT.sub(slot, text)

    text = _SENTENCE.sub(lambda m: m[1] + m[2].upper(), fill(wording, values["amount"]))
    for word, short in writer.get("shortens", {}).items():
        text = re.sub(rf"(?<= ){word}(?= )", short, text)
    if writer.get("lower_case"):
        text = _WORD.sub(lambda m: m[0] if "_" in m[0] else m[0].lower(), text).removesuffix(".")
    return text + str(rng.choice(writer.get("endings", [""])))


def _parts() -> Json:
    return package_data(__package__, "wordings/writers.toml")


def _writers_for(wording: str, before: str | None) -> list[str]:
    """A hand-over comes at the week's end, so whatever follows an item of one is in one too."""
    if before and writers()[before].get("hands_over"):
        return [before]
    voice = "pasted" if "\n" in wording else "terse" if len(wording) < _TERSE else "chatty"
    return [name for name, each in writers().items() if voice in each["voices"]]
