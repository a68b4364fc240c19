"""The submitted app and its database, as the business's other services see them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from stripe_gym.envs.common.accounts import dotenv
from stripe_gym.envs.webhooks.business import Business
from stripe_gym.envs.webhooks.grader.story import WrongError
from stripe_gym.grading.trial import Trial
from stripe_gym.simulator import Account

COMMANDS = {"reset": "sh scripts/reset_db.sh", "start": "python app.py"}

Rows = dict[str, dict[str, Any]]  # By the order's reference or the member's id.

# Unlike RAISE, an overflow is no constraint error, which a handler could take for a duplicate.
_FAIL = "SELECT abs(-9223372036854775807 - 1)"


def settings_file(business: Business, account: Account, secret: str, old_secret: str) -> str:
    old = {"STRIPE_OLD_WEBHOOK_SECRET": old_secret} if "two_secrets" in business.rules else {}
    return dotenv(account, STRIPE_WEBHOOK_SECRET=secret, **old)


class Office:
    """In its SQL, `{orders}` and the like stand for the business's own names."""

    def __init__(self, trial: Trial, business: Business) -> None:
        self._trial, self._names, self._rules = trial, business.names, business.rules

    def restart(self) -> None:
        self._trial.crash()
        self._trial.start(COMMANDS["start"])

    def change(self, sql: str) -> None:
        if self._query(sql) is None:
            raise WrongError(f"the database refused: {sql.format_map(self._names)}")

    def insert(self, table: str, row: dict[str, str | int]) -> str:
        """The statement, for `change`."""
        values = ", ".join("'{}'".format(str(each).replace("'", "''")) for each in row.values())
        return f"INSERT INTO {table} ({', '.join(row)}) VALUES ({values});"

    @contextmanager
    def failing(self, writes: str) -> Iterator[None]:
        """Makes writes such as `INSERT ON {shipments}` fail."""
        self.change(f"CREATE TRIGGER failing_disk BEFORE {writes} BEGIN {_FAIL}; END")
        try:
            yield
        finally:
            if self._query("DROP TRIGGER failing_disk") is None:
                # Whether a leaked connection still holds its lock is up to the garbage collector.
                self.restart()
                self.change("DROP TRIGGER failing_disk")

    def orders(self) -> Rows:
        optional = {"refunds": "o.amount_refunded,", "disputes": "o.disputed,"}
        parcels = "FROM {shipments} s WHERE s.{ref} = o.{ref}"
        return self._rows(
            f"SELECT o.{{ref}} AS key, o.status, p.{{stock}} AS stock, {self._columns(optional)}"
            f" (SELECT count(*) {parcels}) AS shipments,"
            f" (SELECT s.recipient || ', ' || s.postal_code {parcels}) AS address"
            " FROM {orders} o JOIN {products} p ON p.sku = o.sku"
        )

    def members(self) -> Rows:
        notices = "FROM {notices} n WHERE n.user_id = u.id"
        optional = {
            "seats": "e.seats,",
            "credits": "u.credits,",
            "dunning": f"(SELECT count(*) {notices}) AS notices,"
            f" (SELECT n.stripe_invoice {notices}) AS invoice_in_notice,",
        }
        return self._rows(
            f"SELECT u.id AS key, {self._columns(optional)} e.plan, e.{{until}} AS period_end"
            " FROM {users} u LEFT JOIN {entitlements} e ON e.user_id = u.id"
        )

    def _columns(self, by_rule: dict[str, str]) -> str:
        return " ".join(columns for rule, columns in by_rule.items() if rule in self._rules)

    def _rows(self, sql: str) -> Rows:
        return {str(row["key"]): row for row in self._query(sql) or []}

    def _query(self, sql: str) -> list[dict[str, Any]] | None:
        return self._trial.query(self._names["database"], sql.format_map(self._names))
