"""A product's faults, as the tables of its `faults/*.toml` give them.

    [return_keeps_fee]
    what = "A return gives back the line and not its share of the fee."
    breaks = ["return_gives_fee_back"]  # Scenarios that fail for it, in every company.
    harms = ["wrong_money"]  # Those that it does there.
    kind = "local"  # Or "cross-module" or "data", where no one file shows it.
    family = "returns"  # What one redesign would mend together.
    when = "gift_credit"  # The optional features that it needs. `a b|c` is a, and b or c.
    held_out = true  # For the test split only.
    ticket = "What a customer or a colleague would write."  # It is rendered as the handbook is.
    path = "server/returns.js"
    old = "..."  # It stands once in the file, with any features, and without their markers.
    new = "..."

Several edits go in `edits = [{path, old, new}]`. With `policy = "NAME"`, the edits turn that policy
into its second form, and the fault is the form that the company's handbook does not have.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from stripe_gym.task import Edit

KINDS = ("local", "cross-module", "data")


@dataclass(frozen=True)
class Fault:
    name: str
    what: str
    breaks: Sequence[str]
    kind: str
    family: str
    ticket: str
    edits: Sequence[Edit]
    harms: Sequence[str] = ()
    when: str = ""
    held_out: bool = False
    policy: str = ""

    @classmethod
    def read(cls, name: str, table: Mapping[str, Any]) -> Self:
        edits = [Edit(e["old"], e["new"], e["path"]) for e in table.get("edits", [table])]
        rest = {key: value for key, value in table.items() if key not in (*Edit._fields, "edits")}
        return cls(name, edits=edits, **rest)

    @property
    def paths(self) -> list[str]:
        return list(dict.fromkeys(each.path for each in self.edits))


def with_edits(files: Mapping[str, str], faults: Iterable[Fault]) -> dict[str, str]:
    result = dict(files)
    for fault in faults:
        for old, new, path in fault.edits:
            if (count := result.get(path, "").count(old)) != 1:
                raise ValueError(f"{fault.name}: {path} has {old!r} {count} times.")
            result[path] = result[path].replace(old, new)
    return result
