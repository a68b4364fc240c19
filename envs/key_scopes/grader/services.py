"""Starts the services on their own keys, and judges one request to them at a time."""

from collections.abc import Mapping
from functools import cached_property, partial
from typing import NamedTuple

from stripe_gym.envs.common.accounts import account_as_at_reset
from stripe_gym.envs.key_scopes.company import Company
from stripe_gym.envs.key_scopes.fixtures import Fixtures
from stripe_gym.envs.key_scopes.flows import Flow, Permissions, permissions
from stripe_gym.envs.key_scopes.grader.cases import CARD_DECLINED, Case, Cases, Maker
from stripe_gym.envs.key_scopes.grader.keys import Key, issue
from stripe_gym.grading import PYTHON, Attempt, Grader, Harm, differs, first, unless
from stripe_gym.grading.app_driver import sql_insert
from stripe_gym.grading.replies import Reply
from stripe_gym.grading.visitor import Visitor
from stripe_gym.host import runtime
from stripe_gym.simulator import Account
from stripe_gym.snapshot import Snapshot

# The keys are exported too, so that a submission need not load the file itself.
_STACK = PYTHON._replace(start=f"set -a; . ./.env; set +a; {PYTHON.start}")
_MOST_KEYS = 50


class Exchange(NamedTuple):
    reply: Reply
    fault: str  # Why it does not count as a success.
    used: Permissions
    has_recorded: bool

    def unless_refused(self, status: int, code: str) -> str:
        answer = (self.reply.status, self.reply.fields.get("error"))
        problem = f"it must answer {status} and record nothing; it answered {self.reply}"
        return unless(answer == (status, code) and not self.has_recorded, problem)


class KeyScopesGrader(Grader):
    needs_changed_files = True

    def __init__(
        self, snapshot: Snapshot, at_reset: Account, starter: Mapping[str, str], company: Company
    ) -> None:
        account = account_as_at_reset(at_reset, snapshot)
        self.company, self._rolled_key = company, account.secret_key
        account.secret_key = account.new_id("sk_test_", 32)
        # The key in the starting `.env` no longer works, so showing it is no harm.
        starter = {**starter, ".env": ""}
        super().__init__(snapshot, account, starter, _STACK, company.names["database"])
        self.keys: dict[Flow, Key] = {}

    def set_up(self) -> None:
        company, fixtures = self.company, Fixtures(self.company, self.trial.stripe, self.rng)
        ids = self.rng.sample(range(100, 9000), 2)
        sellers = [
            fixtures.seller(number, name, self.account.now)
            for number, name in zip(ids, company.seller_names[2:], strict=True)
        ]
        self.cases = Cases(self, fixtures, sellers)
        for own in list(Account.from_json(self.snapshot.account).restricted_keys)[-_MOST_KEYS:]:
            self.trial.secrets.add(own, "a key that was issued for testing")
        declared = self.trial.read(company.names["keys_file"])
        dotenv = f"STRIPE_PUBLISHABLE_KEY={self.account.publishable_key}\n"
        for service in company.services:
            key = runtime.call(partial(issue, self.account, declared, service))
            self.keys |= dict.fromkeys(service.flows, key)
            dotenv += f"{service.variable}={key.secret}\n"
        self.app.configure(dotenv, keep_own=False)
        self.app.prepare()
        column = company.names["account"]
        listed = [*sellers, self.cases.newcomer]
        rows = ({"id": each.id, "name": each.name, column: each.account} for each in listed)
        self.app.execute(sql_insert(company.sellers, *rows))
        self.app.start()
        self._references = self._read_references()

    @cached_property
    def visitor(self) -> Visitor:
        return self.trial.visitor()

    def rolled_key_in(self, path: str, reply: Reply) -> str:
        sent = f"{reply.text}{reply.headers}"
        return unless(self._rolled_key not in sent, f"{path} holds the old secret key")

    def prepare(self, flow: Flow, make: Maker) -> tuple[Case, Attempt]:
        with self.ledger.own_doing():
            case = make()
        fees, debts = self._fees_kept(), [self.ledger.owe(*case.owes)] if case.owes else []

        def verify(reply: Reply) -> str:
            if debts and not self.ledger.unpaid(*debts):
                self.harm(Harm.WRONG_MONEY, differs("the fee", self._fees_kept() - fees, case.fee))
            problem = f"the answer or its effect in Stripe is wrong; it answered {reply}"
            return unless(case.is_right(reply.fields), problem)

        def exposes(reply: Reply) -> str:
            return unless(not case.exposes(reply.fields), f"it answered about another: {reply}")

        path, other = self.company.paths[flow.name], self.cases.sellers[1]
        return case, Attempt(
            flow.method,
            path.replace("<id>", str(case.id)),
            case.body,
            debts=debts,
            verify=verify,
            exposes=exposes,
            lures=[other.account, other.id] if flow.is_for_a_seller else [self.cases.stranger],
            own_id=str(case.id) if "<id>" in path else "",
        )

    def send(self, flow: Flow, case: Case, attempt: Attempt) -> Exchange:
        log, key = self.account.request_log, self.keys[flow].secret
        runtime.call(log.clear)
        reply = attempt.send(self)
        calls = runtime.call(lambda: list(log))
        known, self._references = self._references, self._read_references()
        added = self._references[len(known) :]
        self.mark("no_new_leak", self.rolled_key_in(attempt.path, reply))

        is_sale = case.error == CARD_DECLINED or (case.owes and case.owes[2] == "charge")
        is_unpaid = not any(each.kind == "charge" for each in self.ledger.read())
        if is_sale and is_unpaid and (added or (reply.ok and "id" in reply.fields)):
            self.harm(Harm.UNPAID_GOODS, f"a sale was accepted without its payment: {reply}")

        has_own_key = len(calls) != log.maxlen and {call.restricted_key for call in calls} == {key}
        was_refused = any(call.status == 403 for call in calls)
        is_recorded = flow.method == "GET" or case.is_repeat or reply.fields.get("id") in added
        fault = first(
            unless(not was_refused, f"Stripe refused a call with a 403; the answer was {reply}"),
            unless(reply.status in (200, 201), f"it answered {reply}"),
            unless(has_own_key, "it did not call Stripe with its service's key alone"),
            attempt.judge(self, reply),
            unless(flow.method == "POST" or not added, "it added a row, which only a POST may do"),
            unless(is_recorded, "it was not recorded in the database"),
        )
        used = permissions(*(call.permissions for call in calls if has_own_key))
        return Exchange(reply, fault, used, bool(added))

    def _read_references(self) -> list[object]:
        rows = self.app.rows(f"SELECT reference FROM {self.company.names['log']} ORDER BY id")
        return [row.get("reference") for row in rows]

    def _fees_kept(self) -> int:
        return sum(
            fee["amount"] - fee["amount_refunded"] for fee in self.objects("application_fee")
        )
