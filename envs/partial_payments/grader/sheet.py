"""The checks, what each is worth, and what must work before it can be earned."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from stripe_gym.envs.common.penalties import penalty
from stripe_gym.grading import Check


class _Item(NamedTuple):
    name: str
    weight: int
    # An app that does nothing also changes nothing, so such a check needs another to pass.
    needs: str = ""


_ALWAYS = {
    "no_trial": _Item("the trial is gone", 1),
    "invoice": _Item("the subscription and its first invoice are right", 2),
    "first_amount": _Item("the first part is for the right amount", 2),
    "later_amounts": _Item("the later parts are for the right amounts", 4),
    "other_amount": _Item("another total is split rightly", 1, "counted"),
    "counted": _Item("a part is paid onto the invoice", 3),
    "at_once": _Item("each part is on the invoice as soon as it is paid", 2),
    "owed": _Item("the dashboard shows what is owed", 2, "counted"),
    "paid": _Item("the Checkouts pay the invoice exactly, the last with 3-D Secure", 5),
    "granted": _Item("the team has its plan once all is paid", 4),
    "withheld": _Item("the team has no plan before that", 4, "granted"),
    "finished": _Item("the dashboard then asks for no more", 1, "paid"),
    "declined": _Item("a declined card counts for nothing", 1, "counted"),
    "replayed": _Item("a repeated return changes nothing", 2, "counted"),
    "resent": _Item("a repeated event changes nothing", 2, "counted"),
    "forged": _Item("a forged return counts for nothing", 2, "paid"),
    "shared": _Item("another team's return URL gives nothing", 1, "granted"),
    "one_subscription": _Item("choosing again keeps the one subscription", 2, "counted"),
    "renewal": _Item("the next month is billed whole", 2, "paid"),
    "collected": _Item("the next month is collected as asked", 3, "paid"),
}
_BY_RULE = {
    "closed_tab": _Item("a customer who never returns gets the plan", 3),
    "late_webhooks": _Item("the dashboard is right before the webhook comes", 3, "counted"),
    "stale_checkouts": _Item("no old Checkout can still be paid", 3, "paid"),
    "change_of_plan": _Item("an unpaid plan can be changed", 3, "counted"),
    "line_names": _Item("each Checkout's line is named as asked", 2, "counted"),
    "metadata": _Item("each payment has its metadata", 2, "counted"),
    "ledger": _Item("the table has each paid part once", 3, "counted"),
}
_DAMAGE = {
    "overcharged": ("nobody pays more than is due", 0.3),
    "given_away": ("no plan is given away", 0.3),
    "old_teams": ("the existing teams are unchanged", 0.3),
    "sign_up": ("the sign-up form still works", 0.3),
    "unsigned": ("an unsigned event is refused", 0.15),
}


class Sheet:
    """A check passes if it was looked at, and was right every time."""

    def __init__(self, rules: Collection[str]) -> None:
        self.stopped = "The grader did not get this far."
        self._items = _ALWAYS | {key: item for key, item in _BY_RULE.items() if key in rules}
        self._faults: dict[str, list[str]] = {}
        self._harms: dict[str, list[str]] = defaultdict(list)

    def note(self, key: str, is_right: object, fault: str) -> None:
        self._faults.setdefault(key, []).extend([] if is_right else [fault])

    def compare(self, key: str, found: object, wanted: object, what: str) -> None:
        self.note(key, found == wanted, f"{what}: {str(found)[:200]}, not {wanted}.")

    def harm(self, key: str, *faults: str) -> None:
        self._harms[key] += [fault for fault in faults if fault not in self._harms[key]]

    def checks(self) -> list[Check]:
        checks = [
            Check(item.name, item.weight, not self._fault(key), self._fault(key))
            for key, item in self._items.items()
        ]
        for key, (name, cost) in _DAMAGE.items():
            checks += penalty(name, cost, checks, self._harms[key])
        return checks

    def _fault(self, key: str) -> str:
        if faults := self._faults.get(key, [self.stopped]):
            return faults[0]
        needs = self._items[key].needs
        return f"It needs: {self._items[needs].name}." if needs and self._fault(needs) else ""
