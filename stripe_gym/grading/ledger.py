"""What Stripe really took, refunded and paid out, by whatever calls, against what was owed."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from stripe_gym.host import runtime
from stripe_gym.simulator import Account
from stripe_gym.simulator.api.errors import ApiError
from stripe_gym.simulator.store import Json, Marks

Kind = Literal["charge", "refund", "transfer", "payout"]

_KINDS: tuple[Kind, ...] = ("charge", "refund", "transfer", "payout")
_PARTIES = ("id", "customer", "payment_method", "payment_intent", "charge", "destination")
_MOST_SUMS = 4096


class Movement(NamedTuple):
    kind: Kind
    amount: int
    currency: str
    # Whom it is about: its own id, its customer, card, PaymentIntent, account and email address.
    parties: frozenset[str]
    object: Json  # As it was when it was first seen.

    def concerns(self, party: str) -> bool:
        return not party or party in self.parties


@dataclass(eq=False)
class Debt:
    """Money that is due to move. Paying it in several pieces is as good as in one."""

    kind: Kind
    party: str  # One of a movement's parties, or empty for anyone.
    amount: int
    currency: str
    leeway: int
    is_paid: bool = False
    # Set where it stands for a part of these, whose payment has failed since.
    part_of: tuple["Debt", ...] = ()

    @property
    def unpaid(self) -> str:
        due = f"a {self.kind} of {self.amount} {self.currency} was due"
        return "" if self.is_paid else f"{due}, and Stripe does not have it"

    def covers(self, movement: Movement) -> bool:
        alike = (movement.kind, movement.currency) == (self.kind, self.currency)
        return alike and movement.concerns(self.party)


class Ledger:
    """A charge counts once it is captured, and even after its refund. A hold counts only where it
    repeats a charge. A bank debit, a refund or a payout counts from when it is sent. If it then
    fails, it stops counting, and what it paid is due again. A dispute undoes nothing.
    """

    def __init__(self, account: Account) -> None:
        self.movements: list[Movement] = []  # The app's, oldest first, up to the last `read`.
        self.failed: set[str] = set()  # The ids of those that have failed since they were read.
        self._account = account
        self._debts: list[Debt] = []
        self._may_fail: dict[str, tuple[Account, Movement]] = {}
        self._paid_by: dict[str, list[Debt]] = {}
        self._unjudged: list[Movement] = []
        self._wrongs: list[str] = []
        self._exempt: set[str] = set()
        self._seen: set[str] = set()
        self._reported = 0
        self._marks: Marks = {}
        self._written: set[str] = set()  # Since failures were last looked for.
        self._open_holds: dict[str, tuple[str | None, Json]] = {}  # The app's, with their owners.
        self._past_holds: set[str] = set()  # The grader's, and those that have been judged.
        self._disregard_new()

    def owe(
        self, party: str, amount: int, kind: Kind = "charge", currency: str = "", leeway: int = 0
    ) -> Debt:
        """It may move once, from now until it is forgiven. The currency is the account's."""
        currency = currency or self._account.profile.default_currency
        debt = Debt(kind, party, amount, currency, leeway, is_paid=amount <= leeway)
        self._debts += [debt] * bool(amount or leeway)
        return debt

    def forgive(self, *debts: Debt) -> None:
        """From now on it is wrong to pay these, as after a refusal."""
        self.reconcile()
        gone = set(debts)
        self._debts = [each for each in self._debts if gone.isdisjoint((each, *each.part_of))]
        self._paid_by = {
            movement_id: paid
            for movement_id, paid in self._paid_by.items()
            if gone.isdisjoint(_originals(paid))
        }

    def exempt(self, *parties: str) -> None:
        """For those whose money moves whatever the app does, such as old subscribers."""
        self._exempt.update(parties)

    @contextmanager
    def own_doing(self) -> Iterator[None]:
        """For payments and refunds that the grader makes itself."""
        self.read()
        try:
            yield
        finally:
            self._disregard_new()

    def read(self) -> list[Movement]:
        """What has moved since the last reading."""
        found, failed = runtime.call(lambda: (self._find_new(), self._find_failed()))
        for movement in failed:
            self._undo(movement)
        new = [each for each in found if not each.parties & self._exempt]
        self.movements += new
        self._unjudged += new
        return new

    def of(self, party: str, kind: Kind = "charge") -> list[Movement]:
        self.read()
        standing = (each for each in self.movements if each.object["id"] not in self.failed)
        return [each for each in standing if each.kind == kind and each.concerns(party)]

    def total(self, party: str, kind: Kind = "charge") -> int:
        return sum(each.amount for each in self.of(party, kind))

    def processing(self, party: str) -> int:
        """The part of `total` that is in bank debits which have yet to succeed or fail."""
        return sum(each.amount for each in self.of(party) if each.object["id"] in self._may_fail)

    def taken_back(self, party: str) -> int:
        """What open and lost chargebacks hold of any charges. A returned debit is one of them."""

        def held() -> int:
            catch_up(self._account)
            return sum(
                dispute["amount"]
                for account in self._account.family()
                for dispute in account.all("dispute")
                if dispute["status"] in ("needs_response", "under_review", "lost")
                and (
                    not party
                    or party in _parties(account, account.require("charge", dispute["charge"]))
                )
            )

        return runtime.call(held)

    def holds(self, party: str) -> list[int]:
        """The amounts that are authorized, and neither captured nor released."""
        intents = runtime.call(lambda: list(self._account.all("payment_intent")))
        theirs = (each for each in intents if not party or party in map(each.get, _PARTIES))
        return [each["amount_capturable"] for each in theirs if each["amount_capturable"]]

    def reconcile(self) -> None:
        """Sets new movements against debts: first one for one, and then by each party's sums."""
        self.read()
        waiting, self._unjudged = self._unjudged, []
        pieces: dict[tuple[Kind, str, tuple[Debt, ...]], list[Movement]] = {}
        for movement in [each for each in waiting if not self._pays_one(each)]:
            debts = tuple(each for each in self._debts if each.covers(movement))
            pieces.setdefault((movement.kind, movement.currency, debts), []).append(movement)
        for (kind, currency, debts), movements in pieces.items():
            amounts = [each.amount for each in movements]
            if not self._pay(_adding_up_to(debts, sum(amounts)), movements):
                due = " or ".join(str(each.amount) for each in debts[:5]) or "nothing more"
                moved = f"{' + '.join(map(str, amounts[:5]))} {currency}"
                self._wrongs.append(f"a {kind} of {moved}, when {due} was due")

    def take_wrongs(self) -> list[str]:
        """The money that has moved twice, unasked or in the wrong amount since the last call."""
        self.reconcile()
        wrongs, self._wrongs = self._wrongs, []
        recent = self.movements[self._reported :]
        taken = {_terms(each.object) for each in recent if each.object["id"] not in self.failed}
        self._reported = len(self.movements)
        twins = (hold for _, hold in self._open_holds.values() if _terms(hold) in taken)
        self._past_holds.update(self._open_holds)
        return wrongs + [f"{hold['amount']} was charged, and is held again" for hold in twins]

    def unpaid(self, *debts: Debt) -> str:
        """A problem unless each has been paid."""
        self.reconcile()
        return next((each.unpaid for each in debts if not each.is_paid), "")

    def _pays_one(self, movement: Movement) -> bool:
        fitting = (
            each
            for each in self._debts
            if each.covers(movement) and abs(each.amount - movement.amount) <= each.leeway
        )
        return self._pay(sorted(fitting, key=lambda each: not each.party)[:1], [movement])

    def _pay(self, debts: list[Debt], movements: list[Movement]) -> bool:
        for debt in debts:
            debt.is_paid = True
            self._debts.remove(debt)
        for whole in (whole for debt in debts for whole in debt.part_of):
            whole.is_paid = not any(whole in each.part_of for each in self._debts)
        self._paid_by |= {each.object["id"]: debts for each in movements}
        return bool(debts)

    def _undo(self, movement: Movement) -> None:
        self.failed.add(movement.object["id"])
        self._unjudged = [each for each in self._unjudged if each is not movement]
        if paid := self._paid_by.pop(movement.object["id"], None):
            wholes = _originals(paid)
            self._debts.append(
                replace(paid[0], amount=movement.amount, is_paid=False, part_of=wholes)
            )
            for whole in wholes:
                whole.is_paid = False

    def _find_failed(self) -> list[Movement]:
        failed, written, self._written = [], self._written, set()
        for object_id in [each for each in self._may_fail if each in written] if written else ():
            account, movement = self._may_fail[object_id]
            status = account.require(movement.kind, object_id)["status"]
            if status in ("failed", "canceled"):
                failed.append(self._may_fail.pop(object_id)[1])
            elif movement.kind == "charge" and status == "succeeded":
                del self._may_fail[object_id]
        return failed

    def _disregard_new(self) -> None:
        apps = set(self._open_holds)
        runtime.call(self._find_new)
        self._past_holds.update(self._open_holds.keys() - apps)

    def _find_new(self) -> list[Movement]:
        """It reads only what was written since it last looked, and the holds that were open."""
        catch_up(self._account)
        written = self._account.written_since(self._marks, _KINDS)
        self._written.update(*written.values())
        for object_id, (owner, _) in self._open_holds.items():
            written.setdefault((owner, "charge"), []).append(object_id)
        self._open_holds, owners = {}, {owner for owner, _ in written}
        found = (
            self._judge(account, kind, object_id)
            for account in self._account.family(owners.__contains__)
            for kind in _KINDS
            for object_id in written.get((account.owner, kind), ())
        )
        return [each for each in found if each]

    def _judge(self, account: Account, kind: Kind, object_id: str) -> Movement | None:
        if object_id in self._seen or not (obj := account.find(kind, object_id)):
            return None
        if kind == "charge" and obj["status"] != "failed" and not obj["captured"]:
            if object_id not in self._past_holds and _is_held(account, obj):
                self._open_holds[object_id] = account.owner, obj
            return None  # It may yet be captured.
        self._seen.add(object_id)
        if not moves_money(account, obj):
            return None
        amount = obj["amount_captured" if kind == "charge" else "amount"]
        movement = Movement(kind, amount, obj["currency"], _parties(account, obj), obj)
        if kind in ("refund", "payout") or obj.get("status") == "pending":
            self._may_fail[object_id] = account, movement
        return movement


def catch_up(account: Account) -> None:
    """As far as there is room, so that filling an account hides nothing that was done in it."""
    with suppress(ApiError):
        account.catch_up()


def _originals(debts: list[Debt]) -> tuple[Debt, ...]:
    return tuple(whole for debt in debts for whole in debt.part_of or (debt,))


def _terms(obj: Json) -> tuple[object, ...]:
    return obj["object"], obj["amount"], obj["currency"], obj.get("customer")


def _is_held(account: Account, charge: Json) -> bool:
    intent = account.find("payment_intent", charge["payment_intent"] or "")
    return bool(intent["amount_capturable"]) if intent else not charge["refunded"]


def moves_money(account: Account, obj: Json) -> bool:
    """Not if it failed, only releases a hold, or is the other side of another movement."""
    is_echo = obj.get("source_transfer") or obj.get("source_transfer_reversal")
    if is_echo or obj.get("status") in ("failed", "canceled"):
        return False
    if obj["object"] == "refund":
        return (obj.get("destination_details") or {}).get("card") != {"type": "reversal"}
    if obj["object"] == "transfer" and obj["source_transaction"]:
        return not account.require("charge", obj["source_transaction"])["transfer_data"]
    return not obj.get("automatic")


def _parties(account: Account, obj: Json) -> frozenset[str]:
    customer = account.find("customer", obj.get("customer") or "") or {}
    emails = (customer.get("email"), (obj.get("billing_details") or {}).get("email"))
    seller = (obj.get("transfer_data") or {}).get("destination")
    named = [*map(obj.get, _PARTIES), account.owner, seller, *(e.lower() for e in emails if e)]
    return frozenset(each for each in named if isinstance(each, str))


def _adding_up_to(debts: tuple[Debt, ...], amount: int) -> list[Debt]:
    sums: dict[int, list[Debt]] = {0: []}
    for debt in debts:
        if len(sums) < _MOST_SUMS:
            sums = {total + debt.amount: [*some, debt] for total, some in sums.items()} | sums
    for total, some in sums.items():
        if abs(total - amount) <= sum(each.leeway for each in some):
            return some
    return []
