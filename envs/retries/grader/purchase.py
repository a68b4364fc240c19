"""One purchase, sent as the shop's page would send it."""

from typing import Any

from stripe_gym.envs.retries.business import Item
from stripe_gym.envs.retries.grader.network import Fault
from stripe_gym.envs.retries.grader.office import Office, first, unless
from stripe_gym.envs.retries.members import Member
from stripe_gym.grading.trial import Reply


class Purchase:
    """Each verb returns what was wrong, or an empty string."""

    def __init__(
        self, office: Office, member: Member, item: Item, quantity: int, ref: str = ""
    ) -> None:
        self.office, self.member, self.quantity = office, member, quantity
        self.ref = ref or f"b-{office.rng.getrandbits(32):08x}"
        self.amount = item.price * quantity
        office.owed[member.customer].append(self.amount)
        self._item = item

    def send(self, card: str = "", **changes: Any) -> Reply:
        n = self.office.n
        body = {
            n["ref"]: self.ref,
            n["person_id"]: self.member.id,
            n["card"]: card or self.member.card,
        }
        body |= {"item": self._item.code, "quantity": self.quantity, **changes}
        return self.office.trial.request("POST", n["buy_path"], body)

    def meets(self, *faults: Fault) -> "Purchase":
        self.office.network.plan(self.member.customer, faults)
        return self

    def answers(self, *statuses: int, card: str = "", **changes: Any) -> str:
        """Sends it once, and then ends the trouble."""
        reply = self.send(card, **changes)
        self.office.network.mend()
        return self.judge(reply, *statuses)

    def judge(self, reply: Reply, *statuses: int) -> str:
        """A 200 must also be true."""
        if reply.status not in statuses:
            return f"expected {' or '.join(map(str, statuses))}, not {reply}"
        office, n = self.office, self.office.n
        theirs = office.sql(
            f"SELECT * FROM {n['orders']} WHERE {n['person_id']} = {self.member.id}"
        )
        paid = [row for row in theirs if row.get("status") == n["is_paid"]]
        if reply.status != 200:
            return unless(not paid or office.payments(self.member), "it is on record as paid")
        rows = [row for row in theirs if row.get(n["ref"]) == self.ref]
        if len(rows) != 1 or rows[0] not in paid:
            return f"it should have one paid row, not {[row.get('status') for row in rows]}"
        keys = (n["ref"], "amount", "status", n["intent"])
        is_true = all(reply.fields.get(key) == rows[0].get(key) for key in keys)
        return first(
            office.unpaid(self.member, paid),
            unless(is_true, f"the reply does not match its row: {reply}"),
        )
