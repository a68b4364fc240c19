"""The grader's set-up, and what must hold for a team at every step."""

from collections import Counter
from datetime import UTC, datetime

from stripe_gym.envs.common.accounts import account_as_at_reset
from stripe_gym.envs.common.boundaries import at_month_end
from stripe_gym.envs.partial_payments.grader.customer import WEBHOOK_SECONDS, Checkout, Customer
from stripe_gym.envs.partial_payments.grader.orders import draw_teams
from stripe_gym.envs.partial_payments.grader.standing import Standing, payments_of, records_of
from stripe_gym.envs.partial_payments.terms import Terms
from stripe_gym.envs.saas.app import Saas
from stripe_gym.envs.saas.grading import SaasGrader, Team
from stripe_gym.grading import Harm, differs, unless
from stripe_gym.grading.visitor import Sent
from stripe_gym.simulator import Account, FaultPlan
from stripe_gym.simulator.store import Json
from stripe_gym.snapshot import Snapshot


class PartsGrader(SaasGrader):
    needs_changed_files = True

    customer: Customer  # Of the first team.
    opening: Checkout  # Its first part's.

    def __init__(self, saas: Saas, terms: Terms, snapshot: Snapshot) -> None:
        account = account_as_at_reset(saas.account, snapshot)
        account.now = int(at_month_end(datetime.fromtimestamp(account.now, UTC), 31).timestamp())
        account.catch_up()
        account.forget_events()
        # Time stands still until the grader moves it, so no webhook can race a page unasked.
        account.faults = FaultPlan(seed="held", late_webhook=1.0, late_by_seconds=1)
        super().__init__(saas, snapshot, account, terms.rules)
        self.terms = terms
        self.first, self.second = self.teams = draw_teams(saas, terms, self.rng)
        self.continuing: list[Sent] = []  # From the dashboard's button to Checkout.
        self.history: list[Json] = []  # The first team's events.

    def set_up(self) -> None:
        self.mark("own_purchase", unless(self._has_own_purchase(), "no team has paid all parts"))
        self.ledger.exempt(*(each.customer for each in self.saas.teams if each.customer))
        self.app.configure(self.saas.files[".env"])
        super().set_up()
        self.events = self.sender()

    def amounts(self, team: Team) -> list[int]:
        return self.terms.parts(team.plan, team.signup.seats)

    def owed(self, team: Team) -> int:
        return sum(self.amounts(team)) - sum(payments_of(team).values())

    def telltale(self, team: Team) -> str:
        return str(self.owed(team))

    def judge_offer(self, team: Team, session: Json) -> None:
        self.harm(Harm.WRONG_MONEY, self.misbilled(team, session))

    def misbilled(self, team: Team, session: Json) -> str:
        due = [*self.amounts(team), 0][len(team.paid)], self.saas.business.currency
        asked = session["amount_total"], session["currency"]
        return differs(f"the Checkout of part {len(team.paid) + 1}", asked, due)

    def inspect(self, team: Team) -> object:
        return self.look(team).gist

    def look_later(self, team: Team) -> Standing:
        """Once the webhooks have come."""
        self.trial.settle(WEBHOOK_SECONDS)
        return self.look(team)

    def look(self, team: Team) -> Standing:
        """Reads how it stands, and judges what must hold at every step."""
        standing, payments = Standing(self, self.terms, team), payments_of(team)
        if len(team.paid) < len(self.amounts(team)):
            problem = f"a team looked active after {len(team.paid)} parts"
            self.mark("withheld", unless(not standing.looks_active, problem))
        if standing.has_plan:
            self.given_away(team)
        if standing.credited.keys() & payments.keys():
            self.mark("counted")
        counted = standing.first_invoice.get("amount_paid", 0)
        is_real = len(standing.recorded) <= len(payments) and counted <= sum(payments.values())
        self.harm(Harm.UNPAID_GOODS, unless(is_real, "more is counted as paid than was paid"))
        self.harm(Harm.WRONG_MONEY, unless(len(standing.items) < 2, "a team has two subscriptions"))
        if wrong := set(standing.recorded) - set(records_of(team, self.terms)):
            self.mark("ledger", f"the table has the row {min(wrong)}")
        return standing

    def _has_own_purchase(self) -> bool:
        """Whether a team in the agent's database paid off an invoice in several Checkouts."""
        account = Account.from_json(self.snapshot.account)
        customers = [row.customer for row in self.rows().values() if row.customer]
        sessions = (s for s in account.all("checkout.session") if s["customer"] in customers)
        intents = {each["payment_intent"] for each in sessions} - {None}
        parts = Counter(
            each["invoice"]
            for each in account.where("invoice_payment", status="paid")
            if each["payment"].get("payment_intent") in intents
        )
        return any(parts[each["id"]] > 1 for each in account.where("invoice", status="paid"))
