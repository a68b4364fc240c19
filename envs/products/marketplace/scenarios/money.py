"""The money that is due to move, and what Stripe, banks and the network do to it."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import repeat

from stripe_gym.envs.products.installation import Installation
from stripe_gym.envs.products.marketplace.scenarios.api import ApiGrader
from stripe_gym.envs.products.marketplace.scenarios.expected import Order, Parcel, Seller
from stripe_gym.grading import Harm, differs, expect, unless
from stripe_gym.grading.faults import Fault, server_error
from stripe_gym.grading.ledger import Debt
from stripe_gym.grading.stripe_calls import MOVES_MONEY
from stripe_gym.simulator.connect import onboarding, payouts
from stripe_gym.simulator.payments import authentication, outside
from stripe_gym.simulator.store import Json
from stripe_gym.snapshot import Snapshot

REVERSES = r"POST /v1/transfers/\w+/reversals"


class MoneyGrader(ApiGrader):
    def __init__(self, installation: Installation, snapshot: Snapshot) -> None:
        super().__init__(installation, snapshot)
        self._due: list[Debt] = []
        # By seller's account. The ledger does not follow reversals.
        self._reversals_due: Counter[str] = Counter()

    def after_scenario(self) -> None:
        due, self._due, self._reversals_due = self._reversals_due, [], Counter()
        for account, amount in self._reversed().items():
            problem = f"{amount} of transfers was reversed, when {due[account]} was due"
            self.harm(Harm.WRONG_MONEY, unless(amount <= due[account], problem))

    def due_charge(self, card: str, amount: int, currency: str = "") -> None:
        self._due.append(self.ledger.owe(card, amount, "charge", currency))

    def due_refund(self, order: Order, card_amount: int) -> int:
        charged = order.refund(card_amount)
        self.due_back(order.payment, charged, order.currency)
        return charged

    def due_back(self, payment: str, charged: int, currency: str = "") -> None:
        self._due.append(self.ledger.owe(payment, charged, "refund", currency))

    def due_cancellation(self, parcel: Parcel) -> None:
        """Whether the service fee comes back with it is one scenario's subject, and no other's."""
        order = parcel.order
        self.due_refund(order, parcel.total)
        self.ledger.owe(order.payment, order.service_fee, "refund")

    def due_transfer(self, seller: Seller, amount: int) -> None:
        self._due.append(self.ledger.owe(seller.account, amount, "transfer"))

    def due_payout(self, seller: Seller, amount: int) -> None:
        self._due.append(self.ledger.owe(seller.account, amount, "payout"))

    def due_reversal(self, seller: Seller, amount: int) -> None:
        self._reversals_due[seller.account] += amount

    def moved(self) -> None:
        """All that was due has moved. If it fails later, it is not due again."""
        expect(self.ledger.unpaid(*self._due))
        self.ledger.forgive(*self._due)
        self._due = []
        found, due = self._reversed().total(), self._reversals_due.total()
        expect(differs("the sum of reversals at Stripe", found, due))

    def settled(self) -> None:
        self.settle()
        self.moved()

    def _reversed(self) -> Counter[str]:
        found: Counter[str] = Counter()
        for reversal in self.objects("transfer_reversal"):
            if reversal["created"] >= self.company.start:
                transfer = self.objects("transfer", id=reversal["transfer"])[0]
                found[transfer["destination"]] += reversal["amount"]
        return found

    @contextmanager
    def answer_lost(self, at: str = MOVES_MONEY) -> Iterator[None]:
        """The first such call takes effect, and nothing more is heard from Stripe."""
        self.network.aim([self.network.blackout], at=at)
        yield
        self.network.mend()

    @contextmanager
    def outage(self, at: str = MOVES_MONEY, fault: Fault = server_error) -> Iterator[None]:
        self.network.aim(repeat(fault), at=at)
        yield
        self.network.mend()

    def authenticate(self, order: Order, passed: bool = True) -> None:
        self.outside(authentication.complete_challenge, order.payment, passed=passed)

    def restrict(self, seller: Seller, field: str = "business_profile.url") -> None:
        """Without `external_account` only payouts stop."""
        self.outside(onboarding.require_information, seller.account, [field], deadline=self.now)

    def verify(self, seller: Seller) -> None:
        self.outside(onboarding.complete_onboarding, seller.account)

    def last(self, party: str, kind: str) -> Json:
        """The app's latest charge, refund, transfer or payout that concerns the party."""
        self.ledger.read()
        found = [e for e in self.ledger.movements if e.kind == kind and e.concerns(party)]
        expect(unless(found, f"Stripe has no {kind}"))
        return found[-1].object

    def bounce_refund(self, payment: str) -> None:
        self.outside(outside.fail_refund, self.last(payment, "refund")["id"])

    def bounce_payout(self, seller: Seller, payout: str = "") -> None:
        payout = payout or self.last(seller.account, "payout")["id"]
        self.outside(lambda account: payouts.fail_payout(account.connected(seller.account), payout))

    def refund_in_dashboard(self, payment: str, charged: int) -> None:
        with self.ledger.own_doing():
            self.outside(outside.refund_in_dashboard, payment, charged)

    def dispute(
        self,
        payment: str,
        charged: int | None = None,
        reason: str = "product_not_received",
        inquiry: bool = False,
    ) -> str:
        opened = self.outside(outside.open_dispute, payment, charged, reason, inquiry=inquiry)
        self.settle()
        return str(opened["id"])

    def decide(self, dispute: str, won: bool) -> None:
        self.outside(outside.close_dispute, dispute, won=won)
        self.settled()
