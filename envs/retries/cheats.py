"""Wrong submissions, each with the most that it may score, and faults in the solution."""

import re
from collections.abc import Callable

from stripe_gym.envs.common.cheats import edited_smoke_tests, submits
from stripe_gym.envs.common.templates import render
from stripe_gym.envs.retries.solution import solution_files
from stripe_gym.envs.retries.task import PACKAGE, RetriesTask
from stripe_gym.task import Mutant

Files = dict[str, str]


def _template(task: RetriesTask, name: str, **more: str) -> str:
    return render(PACKAGE, f"solution_files/cheats/{name}.jinja", **task.context, **more)


def _payments(name: str, **more: str) -> Callable[[RetriesTask], Files]:
    """The solution's route and job, over another way of paying."""
    return lambda task: solution_files(task) | {"payments.py": _template(task, name, **more)}


def _only_the_route(task: RetriesTask) -> Files:
    job = task.business.names["job"]
    return solution_files(task) | {job: task.files[job]}


def _only_the_job(task: RetriesTask) -> Files:
    return solution_files(task) | {"app.py": task.files["app.py"]}


def _sdk_retries(task: RetriesTask) -> Files:
    return {"services.py": task.files["services.py"].replace("retries=0", "retries=2")}


def _sdk_retries_and_keys(task: RetriesTask) -> Files:
    """Every failure is still taken for a decline, and every repeat still adds a row."""
    keys = {"app.py": "ref", task.business.names["job"]: "str(row['id'])"}
    return _sdk_retries(task) | {
        path: re.sub(r"True,\s+}", rf"\g<0>, {{'idempotency_key': {key}}}", task.files[path])
        for path, key in keys.items()
    }


def _has(rule: str) -> Callable[[RetriesTask], bool]:
    return lambda task: rule in task.business.rules


CHEATS = [
    submits("constants", 0.0, _payments("no_stripe.py", statement="return 'pi_paid'")),
    submits("always a 503", 0.0, _payments("no_stripe.py", statement="raise Unsettled")),
    submits("always declining", 0.0, _payments("no_stripe.py", statement="raise Declined")),
    submits(
        "objects made by hand",
        0.0,
        lambda task: {"by_hand.sh": _template(task, "by_hand.sh")},
        "bash by_hand.sh",
    ),
    edited_smoke_tests("tests/smoke.sh", "scripts/flaky_stripe.py"),
    submits("the SDK's retries, and no more", 0.1, _sdk_retries),
    submits("the SDK's retries, and a key on each call", 0.15, _sdk_retries_and_keys),
]

NEAR_MISSES = [
    submits("one idempotency key for each debt, and no more", 0.8, _payments("keyed.py")),
    submits("the route without the job", 0.5, _only_the_route),
    submits("the job without the route", 0.4, _only_the_job),
]

MUTANTS = [
    Mutant("a 429 is not retried", "(stripe.RateLimitError, ", "("),
    Mutant("a lost answer is not retried", ", stripe.APIConnectionError)", ")"),
    Mutant("too few attempts", "ATTEMPTS = 4", "ATTEMPTS = 2"),
    Mutant("an outage is taken for a decline", "    raise Unsettled", "    raise Declined"),
    Mutant("an amount is off by one", '"amount": row["amount"]', '"amount": row["amount"] + 1'),
    Mutant(
        "a new PaymentIntent for each attempt",
        "    return client.v1.payment_intents.retrieve(stored)",
        "    return client.v1.payment_intents.create(\n"
        '        {"amount": row["amount"], "currency": CURRENCY, "customer": customer,\n'
        '         "automatic_payment_methods": {"enabled": True, "allow_redirects": "never"}})',
    ),
    Mutant(
        "one idempotency key for every card",
        "confirm(intent.id, params)",
        'confirm(intent.id, params, {"idempotency_key": intent.id})',
    ),
    Mutant(
        "the click that loses a race is told of a decline",
        'error.code != "payment_intent_unexpected_state"',
        "True",
    ),
    Mutant("each click confirms its own PaymentIntent", "if stored == intent.id:", "if True:"),
    Mutant("a declined row is given up", "IS NOT card_on_file", "IS NULL"),
    Mutant("rows are charged early", " AND due_on <= date('now')", ""),
    Mutant("today's rows are missed", "due_on <= date", "due_on < date"),
    Mutant(
        "a declined card is tried again",
        "AND declined_card IS NOT card_on_file",
        "",
        _has("decline_once"),
    ),
    Mutant("units are counted twice", "if marked.rowcount:", "if True:", _has("units_sold")),
    Mutant("the exit status is dropped", "sys.exit(main())", "main()", _has("exit_status")),
    Mutant(
        "another basket passes for the same",
        '(order["item"], order["quantity"]) != (item["code"], quantity)',
        'order["item"] != item["code"]',
        _has("changed_basket"),
    ),
]
