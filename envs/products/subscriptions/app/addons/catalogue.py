from dataclasses import dataclass

from billing import plans
from core.business import setting


@dataclass(frozen=True)
class Addon:
    code: str
    name: str
    price: int
    per_seat: bool
    max: int
    min_plan: str
    feature: str

    def is_offered_on(self, plan: str) -> bool:
        return plans.rank(plan) >= plans.rank(self.min_plan)

    def units(self, quantity: int, seats: int) -> int:
        return quantity * seats if self.per_seat else quantity


def codes() -> list[str]:
    return sorted(setting("addons"))


def get(code: str) -> Addon:
    return Addon(code=code, **setting("addons")[code])
