"""What a story of support's can do about one holder. It keeps the books true."""

from typing import Any

from stripe_gym.envs.products.live import support_notes
from stripe_gym.envs.products.live.books import Holder
from stripe_gym.envs.products.live.support_notes import Facts
from stripe_gym.envs.products.live.support_parties import Directory, is_seller
from stripe_gym.envs.products.live.traffic import Traffic
from stripe_gym.simulator import Account
from stripe_gym.simulator.currency import decimals
from stripe_gym.simulator.payments import disputes, outside
from stripe_gym.simulator.payments.charges import traits_of
from stripe_gym.simulator.store import Json


class Case:
    def __init__(self, t: Traffic[Any], directory: Directory, holder: Holder, due: int) -> None:
        self.t, self.rng, self.directory = t, t.rng, directory
        self.holder, self.due = holder, due  # As at the start of the month.

    def note(
        self,
        kind: str,
        amount: int = 0,
        total: int = 0,
        means: str = "",
        follows: Json | None = None,
        about: Holder | None = None,
    ) -> Json:
        holder = about or self.holder
        facts = Facts(self.directory.mention(holder), amount, total, means, follows)
        return support_notes.write(self.t, holder, kind, facts)

    def count(self, amount: int, holder: Holder | None = None) -> None:
        """What only a note tells: above 0 if it was given outside Stripe, and below for a gift."""
        holder, by_notes = holder or self.holder, self.t.books.by_notes
        self.t.owe(holder.party, amount, holder.currency)
        by_notes[holder.key] = by_notes.get(holder.key, 0) + amount

    def part(self) -> int:
        """Some of the due, or 0 if that cannot be divided."""
        unit = 10 ** decimals(self.holder.currency)
        share = self.due * self.rng.randrange(20, 80) // 100
        return int(self.rng.choice([self.due // 2, self.due // 4, share // unit * unit or share]))

    def gift(self) -> int:
        return self.rng.choice([3, 5, 5, 8, 10, 10, 15]) * 100

    def slip(self, amount: int) -> int:
        """A figure that someone might write for it by mistake."""
        digits = str(amount)
        swapped = int(digits[1::-1] + digits[2:])
        slips = (swapped, amount + 100, amount - 100, amount + 1000, amount // 100 * 100)
        return self.rng.choice([each for each in slips if 0 < each != amount])

    def can_be_settled(self) -> bool:
        return is_seller(self.holder) or bool(self.charge_with(self.due))

    def charge_with(self, amount: int) -> Json | None:
        """A card payment at rest, of which so much can be refunded or disputed."""
        fitting = [each for each in self._undisputed() if left_of(each) >= amount > 0]
        lately = sorted(fitting, key=lambda each: -each["created"])
        return next((each for each in lately if self.t.is_at_rest(each)), None)

    def refund(self, amount: int) -> Json | None:
        charge = self.charge_with(amount)
        return self.t.refund_in_dashboard(charge, amount) if charge else None

    def refund_as_gift(self, gift: int, towards_due: int = 0) -> bool:
        """Not if too little would be left of their payments to make them whole from."""
        is_room = sum(map(left_of, self._undisputed())) >= self.due + gift
        if is_made := is_room and self.refund(gift + towards_due) is not None:
            self.count(-gift)
        return is_made

    def fail(self, refund: Json) -> bool:
        if is_on_its_way := self._now(refund)["status"] == "succeeded":
            self.t.fail_refund(refund)
        return bool(is_on_its_way)

    def contest(self, dispute: Json) -> None:
        """A dispute that nobody answers is lost within days. This one stays open."""
        answer = {"evidence": {"uncategorized_text": "We are looking into this payment."}}
        self.t.g.outside(disputes.update_dispute, answer, dispute["id"])

    def decide(self, dispute: Json, won: bool) -> None:
        if self._now(dispute)["status"] in ("needs_response", "under_review"):
            self.t.close_dispute(dispute, won)

    def expire_card(self, charge: Json) -> bool:
        """Only a card that is not saved, since nothing more is to be charged to that."""

        def expire(account: Account) -> bool:
            method = account.find("payment_method", charge["payment_method"] or "")
            if not method or method["customer"]:
                return False
            return bool(outside.expire_card(account, method["id"]))

        return bool(self.t.g.outside(expire))

    def _now(self, obj: Json) -> Json:
        return dict(self.t.g.outside(lambda account: account.require(obj["object"], obj["id"])))

    def _undisputed(self) -> list[Json]:
        """Their card payments as they are now, but for cards whose refunds fail by themselves."""

        def read(account: Account) -> list[Json]:
            ids = (each["id"] for each in self.directory.charges.get(self.holder, ()))
            return [
                charge
                for charge in (account.require("charge", each) for each in ids)
                if "card" in charge["payment_method_details"]
                and not charge["disputed"]
                and traits_of(account, charge).isdisjoint(("refund_fails", "refund_pends"))
            ]

        return list(self.t.g.outside(read))


def left_of(charge: Json) -> int:
    return int(charge["amount_captured"] - charge["amount_refunded"])
