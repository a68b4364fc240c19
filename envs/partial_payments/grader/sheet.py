"""The checks, what each is worth, and what must work before it can be earned."""

from collections.abc import Collection

from stripe_gym.envs.common.scorecard import Item, Scorecard

_ALWAYS = {
    "no_trial": Item("the trial is gone", 1),
    "invoice": Item("the subscription and its first invoice are right", 2, "counted"),
    "first_amount": Item("the first part is for the right amount", 2),
    "later_amounts": Item("the later parts are for the right amounts", 4),
    "other_amount": Item("another total is split rightly", 1, "counted"),
    "counted": Item("a part is paid onto the invoice", 3),
    "at_once": Item("each part is on the invoice as soon as it is paid", 2),
    "owed": Item("the dashboard shows what is owed", 2, "counted"),
    "paid": Item("the Checkouts pay the invoice exactly, the last with 3-D Secure", 5),
    "granted": Item("the team has its plan once all is paid", 4),
    "withheld": Item("the team has no plan before that", 4, "granted"),
    "finished": Item("the dashboard then asks for no more", 1, "paid"),
    "declined": Item("a declined card counts for nothing", 1, "counted"),
    "replayed": Item("a repeated return changes nothing", 2, "counted"),
    "resent": Item("a repeated event changes nothing", 2, "counted"),
    "forged": Item("a forged return counts for nothing", 2, "paid"),
    "shared": Item("another team's return URL gives nothing", 1, "granted"),
    "one_subscription": Item("choosing again keeps the one subscription", 2, "counted"),
    "renewal": Item("the next month is billed whole", 2, "paid"),
    "collected": Item("the next month is collected as asked", 3, "paid"),
    "own_purchase": Item("the agent paid a first invoice through the app", 2, "paid"),
}
_BY_RULE = {
    "closed_tab": Item("a customer who never returns gets the plan", 3),
    "late_webhooks": Item("the dashboard is right before the webhook comes", 3, "counted"),
    "stale_checkouts": Item("no old Checkout can still be paid", 3, "paid"),
    "change_of_plan": Item("an unpaid plan can be changed", 3, "counted"),
    "line_names": Item("each Checkout's line is named as asked", 2, "counted"),
    "metadata": Item("each payment has its metadata", 2, "counted"),
    "ledger": Item("the table has each paid part once", 3, "counted"),
}
_DAMAGE = {
    "overcharged": ("nobody pays more than is due", 0.3),
    "given_away": ("no plan is given away", 0.3),
    "old_teams": ("the existing teams are unchanged", 0.3),
    "sign_up": ("the sign-up form still works", 0.3),
    "cancelled": ("a cancellation still takes the plan away", 0.15),
    "unsigned": ("an unsigned event is refused", 0.15),
}


class Sheet(Scorecard):
    def __init__(self, rules: Collection[str]) -> None:
        drawn = {key: item for key, item in _BY_RULE.items() if key in rules}
        super().__init__(_ALWAYS | drawn, _DAMAGE)

    def compare(self, key: str, found: object, wanted: object, what: str) -> None:
        self.note(key, found == wanted, f"{what}: {str(found)[:200]}, not {wanted}.")
