"""The grader's hidden inputs: who buys what, chosen so that a slip in rounding shows."""

import random
from typing import NamedTuple

from stripe_gym.envs.partial_payments.terms import Terms
from stripe_gym.envs.saas.app import Saas
from stripe_gym.envs.saas.business import Plan, Signup
from stripe_gym.envs.saas.grading import newcomers

_SEATS = range(13, 100)  # More than any team that the agent has seen.


class Order(NamedTuple):
    signup: Signup
    plan: Plan
    parts: list[int]

    @property
    def total(self) -> int:
        return sum(self.parts)


def draw_orders(saas: Saas, terms: Terms, rng: random.Random) -> tuple[Order, Order]:
    """One that is paid in full, and one for another plan that is only begun."""
    buyer, other = newcomers(saas, 2, rng)
    sizes = [(plan, seats) for plan in saas.plans for seats in _SEATS]
    rng.shuffle(sizes)
    plan, seats = max(sizes, key=lambda size: _awkwardness(terms, *size))
    first = Order(buyer._replace(seats=seats), plan, terms.parts(plan, seats))

    count = len(first.parts)
    sizes = [size for size in sizes if size[0] != first.plan]
    # Another remainder, so that no fixed correction fits both totals.
    plan, seats = max(sizes, key=lambda size: terms.total(*size) % count != first.total % count)
    return first, Order(other._replace(seats=seats), plan, terms.parts(plan, seats))


def _awkwardness(terms: Terms, plan: Plan, seats: int) -> int:
    """How many of the usual slips give other parts for this order."""
    total, parts, division = terms.total(plan, seats), terms.parts(plan, seats), terms.division
    slips = sum(slip.parts(total, len(parts)) != parts for slip in division.mistakes())
    nearest = (total * division.deposit_percent + 50) // 100
    return slips + (nearest != parts[0])
