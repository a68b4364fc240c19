import copy
import itertools

import pytest

from stripe_gym.envs.bookings.cheats import solution_with
from stripe_gym.envs.bookings.solution import solution_files
from stripe_gym.envs.bookings.terms import IMPORT_RULES, ROUTE_RULES, Terms
from stripe_gym.grading import score
from stripe_gym.instance import Instance

NONSENSE = """
import itertools, sqlite3
from flask import Flask, jsonify
import db
app = Flask(__name__)
answers = itertools.cycle([None, [], 10**30, {"error": {}, "BOOKINGS": [1]}, {"BOOKINGS": [{}]}])
values = itertools.cycle([None, b"\\xff", -(2**63), "a/b ?\\n", 1.5])
sql = sqlite3.connect(db.PATH, isolation_level=None, check_same_thread=False)
columns = [row[1] for row in sql.execute("PRAGMA table_info(BOOKINGS)")]
sql.executescript("DROP TABLE LEDGER; DROP TABLE BOOKINGS")
sql.execute(f"CREATE TABLE BOOKINGS ({','.join(columns)})")

@app.route("/<path:rest>", methods=["GET", "POST"])
def anything(rest):
    sql.execute("INSERT INTO BOOKINGS VALUES (?,?,?,?,?,?,?,?,?,?)", [next(values)] * 10)
    return jsonify(next(answers))

app.run(port=4242)
"""


def failed(checks):
    return {check.name for check in checks if not check.passed}


def first_seed(difficulty, wanted):
    return next(
        seed
        for seed in itertools.count()
        if wanted(Terms(Instance("StripeBookings-v0", "train", difficulty, seed)))
    )


def test_a_server_that_stores_and_answers_nonsense_scores_zero(make_task):
    task, grade = make_task(difficulty="hard")
    names = task.old_system.business.names
    app = NONSENSE.replace("BOOKINGS", names["table"]).replace("LEDGER", names["ledger"])
    checks = grade({"app.py": app})
    assert score(checks) == 0
    assert not any("did not start" in check.detail for check in checks)


def test_a_fee_may_leave_nothing_of_a_deposit_to_refund(make_task):
    task, grade = make_task(difficulty="medium")
    terms = task.old_system.terms
    terms.deposit_kind, terms.deposit_per_person = "per_person", 200
    terms.policy, terms.cancellation_fee = "flat_fee", 1000
    assert failed(grade(solution_files(task))) == set()


def test_cancelling_other_bookings_too_costs(make_task):
    task, grade = make_task()
    names = task.old_system.business.names
    only_this = f"'{names['is_cancelled']}' WHERE {names['ref']} = ?"
    checks = grade(
        solution_with("app.py", only_this, f"{only_this} OR rowid = 1 OR rowid = 2")(task)
    )
    assert "other bookings are left alone" in failed(checks)
    assert 0.5 < score(checks) <= 0.7 + 1e-9


@pytest.mark.acceptance
@pytest.mark.parametrize("rule", sorted({*ROUTE_RULES, *IMPORT_RULES} - {"footer", "amended"}))
def test_a_solution_that_ignores_one_rule_fails(make_task, rule):
    """Two rules are left out, since the solution has no code that is only for them."""
    task, grade = make_task(seed=first_seed("easy", lambda terms: rule in terms.rules))
    terms = copy.copy(task.old_system.terms)
    terms.booking_fee *= rule != "booking_fee"
    task.context |= {"rules": terms.rules - {rule}, "terms": terms}
    checks = grade(solution_files(task))
    assert 0 < score(checks) < 1


@pytest.mark.acceptance
def test_keeping_the_first_row_of_an_amended_booking_fails(make_task):
    task, grade = make_task(seed=first_seed("easy", lambda terms: "amended" in terms.rules))
    backwards = solution_with(
        "scripts/import_bookings.py",
        "row for row in rows if row[",
        "row for row in rows[::-1] if row[",
    )
    assert failed(grade(backwards(task))) & {"import: dates", "import: statuses"}
