"""The faults that can be behind an incident, as the tables of a product's `causes.toml` give them.

[return_keeps_fee]  # One of the product's faults. It leaves someone short of money.
habit = "changes_mind"  # Each story of this habit meets it.
complaint = "What someone who met it writes. It may name {{ amount }}, and never the cause."
mend = "reprice.py"  # In `solution_files/`, if rows or Stripe's objects would keep it going.
    pays_itself = true  # If mending the code alone has the app pay those who are short.
"""

import random
from dataclasses import dataclass

from stripe_gym.envs.common.templates import package_data
from stripe_gym.envs.products.faults import Fault
from stripe_gym.envs.products.installation import Installation

_CAUSES_FOR_ONE_THAT_PAYS = 4


@dataclass(frozen=True)
class Cause:
    fault: Fault
    habit: str
    complaint: str
    mend: str = ""
    pays_itself: bool = False


def possible_causes(installation: Installation) -> list[Cause]:
    tables = package_data(installation.product.package, "causes.toml")
    faults = (each for each in installation.possible_faults if each.name in tables)
    return [Cause(each, **tables[each.name]) for each in faults]


def causes_in(installation: Installation) -> list[Cause]:
    return [each for each in possible_causes(installation) if each.fault in installation.faults]


def draw_causes(sound: Installation, count: int, rng: random.Random) -> list[Cause]:
    """At most so many, each with a habit and scenarios of its own. Held-out ones come first."""
    pool = possible_causes(sound)
    rng.shuffle(pool)
    # Or mending the code would be most of the work.
    spare = [each for each in pool if each.pays_itself][count // _CAUSES_FOR_ONE_THAT_PAYS :]
    pool = [each for each in pool if each not in spare]
    first = [each for each in pool if each.fault.held_out][: (count + 1) // 2]
    chosen: list[Cause] = []
    taken: set[str] = set()
    for cause in [*first, *pool]:
        if len(chosen) < count and taken.isdisjoint(own := {cause.habit, *cause.fault.breaks}):
            chosen.append(cause)
            taken |= own
    return rng.sample(chosen, len(chosen))
