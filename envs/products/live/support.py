"""What support and the banks have already done about the people who are short of money."""

from typing import Any

from stripe_gym.envs.products.live.books import Books, Holder
from stripe_gym.envs.products.live.traffic import Story, Traffic


def cases(t: Traffic[Any]) -> list[Story]:
    """This month's, about the dues at the end of the last."""
    short = [(Holder.read(key), due) for key, due in t.books.dues.items() if due > 0]
    return [_case(t, *each) for each in short if t.rng.random() < t.plan.support]


def files(books: Books) -> dict[str, str]:
    """The notes, as files of the workspace."""
    return {"var/support/notes.txt": "\n\n".join(each["text"] for each in books.notes)}


def _case(t: Traffic[Any], holder: Holder, due: int) -> Story:
    yield t.rng.randrange(1, 10)
    theirs = (charge for charge, payer in t.books.payers.items() if payer == holder.party)
    for charge in [t.g.outside(lambda a, c: a.require("charge", c), each) for each in theirs]:
        left = charge["amount_captured"] - charge["amount_refunded"]
        if charge["currency"] == holder.currency and left >= due and t.is_at_rest(charge):
            t.refund_in_dashboard(charge, due)
            text = f"Refunded {t.g.company.money(due, holder.currency)} to {holder.party}."
            t.books.notes.append({"at": t.g.account.now, "text": text})
            return
