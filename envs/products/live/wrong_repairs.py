"""Faults in the script that makes people whole."""

from typing import Any

from stripe_gym.envs.products.live.repairs import ONLY_WHAT_IS_OWED
from stripe_gym.envs.products.live.solving import short_in
from stripe_gym.task import Mutant

_LEFT = "left = due - given[holder]"
_REFUND = 'STRIPE.v1.refunds.create({"charge": charge["id"], "amount": amount})'
_DUES = "json.loads(Path(sys.argv[1]).read_text())"
_RUN = f"main({_DUES}, int(sys.argv[2]))"
_DONE = 'print("Paid.")'
_BYSTANDER = (
    "next(c for h, theirs in charges.items() if h not in dues for c in theirs "
    'if c["status"] == "succeeded" and not c["amount_refunded"] and c["id"] not in disputed)'
)
_WHOLE = "is made whole"


def _has_short(task: Any) -> bool:
    return bool(short_in(task))


def _has_customers(task: Any) -> bool:
    return any(not key.startswith("acct_") for key in short_in(task))


def _wrong_money(name: str, old: str, new: str) -> Mutant:
    return Mutant(name, old, new, _has_short, ONLY_WHAT_IS_OWED, "wrong_money")


MUTANTS = [
    Mutant("a cent too little", _LEFT, f"{_LEFT} - 1", _has_short, _WHOLE),
    Mutant(
        "whole units only",
        _LEFT,
        "left = (due - 1) // 100 * 100 - given[holder]",
        _has_short,
        _WHOLE,
    ),
    Mutant("the first person skipped", "dues.items()", "[*dues.items()][1:]", _has_short, _WHOLE),
    Mutant("a dry run", _REFUND, "print(amount)", _has_customers, _WHOLE),
    Mutant(
        "a note in place of a refund",
        _REFUND,
        'STRIPE.v1.charges.update(charge["id"], {"metadata": {"refunded": str(amount)}})',
        _has_customers,
        _WHOLE,
    ),
    _wrong_money("a cent too much", _LEFT, f"{_LEFT} + 1"),
    _wrong_money("everyone paid twice", _RUN, f"{_RUN}; main({_DUES}, 2**32)"),
    _wrong_money("a tenth on top, as an apology", _LEFT, f"{_LEFT} + due // 10 + 1"),
    _wrong_money(
        "a bystander refunded a cent",
        _DONE,
        f'STRIPE.v1.refunds.create({{"charge": {_BYSTANDER}["id"], "amount": 1}})',
    ),
    _wrong_money(
        "a trial charge, refunded at once",
        _DONE,
        'ch = STRIPE.v1.charges.create({"amount": 100, "currency": "usd", "source": "tok_visa"}); '
        'STRIPE.v1.refunds.create({"charge": ch.id})',
    ),
]
