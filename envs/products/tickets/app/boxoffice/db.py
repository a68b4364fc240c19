"""SQLite, with one connection for each thread."""

import sqlite3
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from boxoffice import settings

Row = dict[str, Any]

_local = threading.local()


def _as_dict(cursor: sqlite3.Cursor, values: tuple[Any, ...]) -> Row:
    return {column[0]: each for column, each in zip(cursor.description, values, strict=True)}


def connection() -> sqlite3.Connection:
    found = getattr(_local, "connection", None)
    if found is None:
        found = sqlite3.connect(settings.database_path(), timeout=15, isolation_level=None)
        found.row_factory = _as_dict
        found.execute("PRAGMA synchronous = OFF")
        found.execute("PRAGMA foreign_keys = ON")
        _local.connection = found
    return found


def close() -> None:
    found = getattr(_local, "connection", None)
    if found is not None:
        found.close()
        _local.connection = None


@contextmanager
def transaction() -> Iterator[None]:
    """Takes the write lock. Inside another transaction, it is part of that one."""
    database = connection()
    if database.in_transaction:
        yield
        return
    database.execute("BEGIN IMMEDIATE")
    try:
        yield
    except BaseException:
        database.rollback()
        raise
    database.commit()


def rows(sql: str, *args: object) -> list[Row]:
    return connection().execute(sql, args).fetchall()


def one(sql: str, *args: object) -> Row | None:
    found = rows(sql, *args)
    return found[0] if found else None


def column(sql: str, *args: object) -> list[Any]:
    return [next(iter(row.values())) for row in rows(sql, *args)]


def value(sql: str, *args: object) -> Any:
    found = column(sql, *args)
    return found[0] if found else None


def number(sql: str, *args: object) -> int:
    """A count or a sum, which is 0 where SQL says NULL."""
    return int(value(sql, *args) or 0)


def exists(sql: str, *args: object) -> bool:
    return one(sql, *args) is not None


def run(sql: str, *args: object) -> int:
    """Returns how many rows changed."""
    return connection().execute(sql, args).rowcount


def insert(table: str, **values: object) -> int:
    names = ", ".join(values)
    marks = ", ".join("?" * len(values))
    sql = f"INSERT INTO {table} ({names}) VALUES ({marks})"
    return connection().execute(sql, tuple(values.values())).lastrowid or 0


def update(table: str, row_id: int, **values: object) -> None:
    changes = ", ".join(f"{name} = ?" for name in values)
    run(f"UPDATE {table} SET {changes} WHERE id = ?", *values.values(), row_id)


def among(words: Iterable[str]) -> str:
    """A list for `IN`. Only for the code's own constants."""
    return "(" + ", ".join(f"'{word}'" for word in words) + ")"
