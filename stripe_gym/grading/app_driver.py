"""Starts, stops and configures a submitted app, runs its jobs, and uses its SQLite database."""

import shlex
from collections.abc import Mapping
from typing import Any

from stripe_gym.grading.problems import expect, unless
from stripe_gym.grading.stack import Stack
from stripe_gym.grading.trial import Ran, Trial

Row = dict[str, Any]

_BUILD_SECONDS = 120


class AppDriver:
    """A step that the app cannot do without raises `Failure`."""

    def __init__(self, trial: Trial, stack: Stack, database: str) -> None:
        self._trial, self._stack, self._database = trial, stack, database
        self._has_hung = False

    def configure(self, dotenv: str, *, keep_own: bool = True) -> None:
        """Writes `.env`. The later of two values counts, so the agent's own variables can stay."""
        own = (self._trial.read(".env") if keep_own else None) or b""
        self._trial.run("rm -rf .env")
        self._trial.write(".env", (own.rstrip() + b"\n" + dotenv.encode()).lstrip())
        self._trial.secrets.add_settings(dotenv)

    def prepare(self, *, reset: bool = True) -> None:
        """Installs and builds, and makes the database anew if `reset`."""
        steps = [self._stack.install, self._stack.build]
        if reset:
            steps += [f"rm -rf {self._database}{{,-wal,-shm,-journal,.lock}}", self._stack.reset]
        ran = self.run(" && ".join(filter(None, steps)) or ":", _BUILD_SECONDS)
        expect(unless(ran.ok, f"the app could not be set up: {ran.output[-250:]}"))

    def start(self) -> None:
        started = self._trial.start(self._stack.start, self._stack.ports)
        expect(unless(started.ok, f"the app did not start: {started.output[-250:]}"))

    def restart(self, after: int = 0) -> None:
        """Kills it without warning, and starts it again so many seconds later."""
        self._trial.crash()
        self._trial.set_time(self._trial.account.now + after)
        self.start()

    def job(self, *arguments: str, seconds: float = 120) -> Ran:
        return self.run(shlex.join([self._stack.language, *arguments]), seconds)

    def run(self, command: str, seconds: float = 120) -> Ran:
        """One of the app's own commands. After one has hung, no other is waited for."""
        if self._has_hung:
            return Ran(False, "an earlier command hung", None)
        ran = self._trial.run(command, seconds, gives_up=True)
        self._has_hung = ran.status is None
        return ran

    def rows(self, sql: str) -> list[Row]:
        """None of them if the query fails, as when a table is gone."""
        found = self._trial.query(self._database, sql) or []
        return [row for row in found if isinstance(row, dict)]

    def execute(self, sql: str) -> None:
        done = self._trial.query(self._database, sql) is not None
        expect(unless(done, f"the database refused: {sql[:150]}"))


def sql_value(value: object) -> str:
    if value is None:
        return "NULL"
    if isinstance(value, int):
        return str(int(value))
    return "'{}'".format(str(value).replace("'", "''"))


def sql_insert(table: str, *rows: Mapping[str, object]) -> str:
    """One statement for each row."""
    return "".join(
        f"INSERT INTO {table} ({', '.join(row)}) "
        f"VALUES ({', '.join(map(sql_value, row.values()))});"
        for row in rows
    )
