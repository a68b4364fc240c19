"""Which customer each of an episode's objects belongs to, and whose objects may have changed.

A family is a customer with all their objects. What has no customer, such as a price or a guest's
payment, heads a family of its own. Stripe's lists can be asked for one family at a time.
"""

from collections import defaultdict
from collections.abc import Iterable

from stripe_gym.simulator.clocks.time import CLOCK
from stripe_gym.simulator.store import Json

CATALOG = ("billing.meter", "product", "price", "coupon", "promotion_code", "tax_rate")

_KINDS = {
    **{"cus": "customer", "sub": "subscription", "sub_sched": "subscription_schedule"},
    **{"si": "subscription_item", "in": "invoice", "ii": "invoiceitem", "cn": "credit_note"},
    **{"pi": "payment_intent", "ch": "charge", "py": "charge", "re": "refund", "pyr": "refund"},
    **{"cs_test": "checkout.session", "seti": "setup_intent", "inpay": "invoice_payment"},
    **{"prod": "product", "price": "price", "promo": "promotion_code", "txr": "tax_rate"},
    **{"mtr_test": "billing.meter", "clock": CLOCK, "di": "discount"},
}
PARENTS = ("customer", "subscription", "invoice", "payment_intent", "charge")
_HEADS = (*CATALOG, CLOCK, "customer")


class Families:
    """All ids are local."""

    def __init__(self) -> None:
        self.kinds: dict[str, str] = {}  # In the order of their first mention.
        self.held: dict[str, set[str]] = defaultdict(set)  # By head: the kinds of its members.
        self.clocks: dict[str, str] = {}  # By customer: the test clock that the episode gave them.
        self.emails: dict[str, str | None] = {}  # Of the customers who are not deleted.
        self.dates: dict[str, int] = {}  # Of whatever has been shown, oldest first within a second.
        self.serial = 0
        self._heads: dict[str, str] = {}
        self._changed: dict[str, int] = {}  # By head: the serial of its last change.

    def note(self, obj: Json, ids: Iterable[str]) -> None:
        """An object as it is now, with nothing expanded, and the ids that it mentions."""
        own, kind = obj["id"], "price" if obj["object"] == "plan" else obj["object"]
        parents = (self._heads.get(obj.get(name) or "") for name in PARENTS)
        parent = next(filter(None, parents), None)
        head: str = own if kind in _HEADS else parent or self._heads.get(own) or own
        if kind in _HEADS or kind in _KINDS.values():
            self._add(own, kind, head)
        for other in ids:
            if other not in self.kinds and (its_kind := _KINDS.get(other.rpartition("_")[0])):
                is_head = its_kind in _HEADS or head not in self.kinds
                self._add(other, its_kind, other if is_head else head)
        if kind == "customer" and obj.get("deleted"):
            self.emails.pop(own, None)
        elif kind == "customer":
            self.emails[own] = obj.get("email")
            if obj.get("test_clock"):
                self.clocks[own] = obj["test_clock"]

    def newest_first(self) -> list[str]:
        return sorted(self.dates, key=self.dates.__getitem__)[::-1]

    def heads_of(self, ids: Iterable[str]) -> set[str]:
        return {self._heads[each] for each in ids if each in self._heads}

    def members(self, head: str, kind: str) -> list[str]:
        return [one for one, its in self._heads.items() if its == head and self.kinds[one] == kind]

    def touch(self, heads: Iterable[str]) -> None:
        self.serial += 1
        self._changed |= dict.fromkeys(heads, self.serial)

    def changed_since(self, serial: int) -> list[str]:
        return [head for head, changed in self._changed.items() if changed > serial]

    def _add(self, object_id: str, kind: str, head: str) -> None:
        if self._heads.get(object_id) != head:
            self._heads[object_id], self.kinds[object_id] = head, kind
            if head != object_id:
                self.held[head].add(kind)
            else:
                self.touch([head])


def date_of(obj: Json) -> int:
    date = obj.get("created") or obj.get("date")
    return date if isinstance(date, int) else 0
