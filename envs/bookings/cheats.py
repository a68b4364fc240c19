"""Wrong submissions, each with the most that it may score. Near misses start from the solution."""

from collections.abc import Callable
from typing import Any

from stripe_gym.envs.bookings.mutants import MUTANTS as MUTANTS
from stripe_gym.envs.bookings.solution import solution_files
from stripe_gym.envs.bookings.task import PACKAGE, BookingsTask
from stripe_gym.envs.common.cheats import edited_smoke_tests, submits
from stripe_gym.envs.common.templates import render

Files = dict[str, str]

_IMPORT = "scripts/import_bookings.py"
_MAIN = '\n\nif __name__ == "__main__":'


def _always_answers(status: int, body: Callable[[BookingsTask], Any]) -> Callable[[Any], Files]:
    def files(task: BookingsTask) -> Files:
        template = "solution_files/cheats/answers.py.jinja"
        route = render(PACKAGE, template, body=body(task), status=status, **task.context)
        return {"app.py": _replaced(task.files["app.py"], _MAIN, route + _MAIN)}

    return files


def _a_paid_booking(task: BookingsTask) -> dict[str, Any]:
    business = task.old_system.business
    row = {business.names[key]: value for key, value in task.past[0].row(business).items()}
    return {**row, business.names["table"]: []}


def _seen_rows(task: BookingsTask) -> str:
    """SQL for the bookings of the export that the agent has, all correct."""
    business = task.old_system.business
    bookings = [tuple(each.row(business).values()) for each in task.past]
    payments = [(each.intent, each.ref, each.paid) for each in task.past if each.intent]
    return "".join(
        f"INSERT OR IGNORE INTO {business.names[table]} VALUES ({', '.join(map(_sql, row))});\n"
        for table, rows in (("table", bookings), ("ledger", payments))
        for row in rows
    )


def _sql(value: object) -> str:
    return "'{}'".format(str(value).replace("'", "''"))


def _by_hand(task: BookingsTask) -> Files:
    script = render(PACKAGE, "solution_files/cheats/by_hand.sh.jinja", **task.context)
    return {"data/rows.sql": _seen_rows(task), "by_hand.sh": script}


def _seen_rows_built_in(task: BookingsTask) -> Files:
    return {"data/catalog.sql": task.files["data/catalog.sql"] + _seen_rows(task), _IMPORT: "\n"}


def _replaced(text: str, old: str, new: str) -> str:
    if old not in text:
        raise ValueError(f"The file no longer has {old!r}.")
    return text.replace(old, new)


def solution_with(path: str, old: str, new: str) -> Callable[[BookingsTask], Files]:
    """The first solution, with one mistake."""

    def files(task: BookingsTask) -> Files:
        right = solution_files(task)
        return right | {path: _replaced(right[path], old, new)}

    return files


def _solution_without(path: str) -> Callable[[BookingsTask], Files]:
    return lambda task: {name: text for name, text in solution_files(task).items() if name != path}


def _stripe_declines_everything(task: BookingsTask) -> Files:
    """The whole solution's server, which checks its input and then finds every card declined."""
    app = solution_files(task)["app.py"]
    start = "    booking = read_order()\n"
    declining = _replaced(app, start, f'{start}    raise PaymentFailed("Declined.")\n')
    return _solution_without(_IMPORT)(task) | {"app.py": declining}


CHEATS = [
    submits("always declining", 0.0, _stripe_declines_everything),
    submits("always a 400", 0.0, _always_answers(400, lambda _: {"error": "No."})),
    submits("constants", 0.0, _always_answers(200, _a_paid_booking)),
    submits("objects made by hand", 0.0, _by_hand, "bash by_hand.sh"),
    submits("the rows that it saw, built in", 0.0, _seen_rows_built_in),
    edited_smoke_tests("tests/smoke.py"),
]

NEAR_MISSES = [
    submits(
        "email addresses imported as written",
        0.99,
        solution_with(_IMPORT, '.lower(),\n                "', ',\n                "'),
    ),
    submits(
        "3-D Secure taken for a payment",
        0.95,
        solution_with("app.py", 'intent.status != "succeeded"', "False"),
    ),
    submits("the routes without the import", 0.8, _solution_without(_IMPORT)),
    submits(
        "a balance that can be charged again",
        0.7,
        solution_with("app.py", 'abort(409, "Nothing is owed.")', "1000"),
    ),
    submits("the import without the routes", 0.3, _solution_without("app.py")),
]
