"""Wrong submissions, each with the most that it may score, and single faults in the solution."""

from collections.abc import Callable

from stripe_gym.envs.common.cheats import edited_smoke_tests, submits
from stripe_gym.envs.common.templates import render
from stripe_gym.envs.webhooks.solution import solution_files
from stripe_gym.envs.webhooks.task import PACKAGE, WebhooksTask
from stripe_gym.task import Mutant

Files = Callable[[WebhooksTask], dict[str, str]]

_STUB = '{"error": "Not written yet."}, 501'
_VERIFY = "stripe.Webhook.construct_event(request.get_data(), header, secret)"
_HANDLE = 'handlers.handle(api, connection, event["type"], event["data"]["object"])'
_RECORD = 'db.execute("INSERT OR IGNORE INTO effects VALUES (?)", [key]).rowcount == 1'
_LIST = 'api.subscriptions.list({"customer": subject["customer"]}).auto_paging_iter()'
_SHIPPING = 'session["collected_information"]["shipping_details"]'


def _has(rule: str) -> Callable[[WebhooksTask], bool]:
    return lambda task: rule in task.business.rules


_UNSIGNED = Mutant("no signature check", f"{_VERIFY}.to_dict()", "request.get_json()")
_NO_MEMBERS = Mutant("no memberships", "    if user is None:", "    if True:")
_STALE = Mutant("signatures that never go stale", "header, secret)", "header, secret, 10**9)")

MUTANTS = [
    _UNSIGNED,
    _STALE,
    Mutant("no record of effects", _RECORD, "True"),
    Mutant("a subscription as its event shows it", _LIST, "[subject]"),
    Mutant("a bad signature answered with 200", '"Bad signature."}, 400', '"Bad signature."}'),
    Mutant(
        "effects remembered only in memory",
        _RECORD,
        "key not in vars(first_time) and vars(first_time).setdefault(key, True)",
    ),
    Mutant(
        "only the event's own subscription", _LIST, '[api.subscriptions.retrieve(subject["id"])]'
    ),
    Mutant(
        "the billing name on the parcel",
        _SHIPPING,
        f'{_SHIPPING} | {{"name": session["customer_details"]["name"]}}',
    ),
    Mutant("one unit off the stock", '[order["quantity"], order', "[1, order"),
    Mutant("the period's start for its end", "current_period_end", "current_period_start"),
    Mutant("no access in a trial", '"active", "trialing"', '"active"'),
    Mutant("access whatever the status", ' and subscription["status"] in ACCESS_STATUSES', ""),
    Mutant(
        "an error for another team's session",
        "    if order is None:\n        return",
        "    assert order",
    ),
    Mutant(
        "failures acknowledged",
        _HANDLE,
        f"try:\n            {_HANDLE}\n        except stripe.StripeError:\n            pass",
        _has("outage"),
    ),
    Mutant(
        "each write committed alone",
        'connection.execute("BEGIN IMMEDIATE")',
        "connection.isolation_level = None",
        _has("failed_writes"),
    ),
    Mutant("the old secret left out", "SECRETS.append(", "print(", _has("two_secrets")),
    Mutant(
        "a refund taken for a full one", 'if charge["refunded"]', 'if charge["amount_refunded"]'
    ),
    Mutant("an expiry that undoes a payment", ' and order["status"] == ', " and ", _has("expiry")),
    Mutant(
        "a hold taken for a payment",
        'session["payment_status"] != "paid"',
        'session["status"] != "complete"',
        _has("holds"),
    ),
    Mutant("a won dispute still counted", 'each.status != "won"', "True", _has("disputes")),
    Mutant("credits for a trial", ' and invoice["amount_paid"] > 0', "", _has("credits")),
    Mutant("credits for a change of plan", " and is_for_a_period", "", _has("credits")),
    Mutant(
        "an invoice's price read only in the older version",
        'details.get("price") or old_price',
        "old_price",
    ),
    Mutant("shipping read only in the older version", _SHIPPING, 'subject["shipping_details"]'),
    Mutant(
        "a notice for a paid invoice",
        'api.invoices.retrieve(invoice["id"]).status',
        'invoice["status"]',
        _has("dunning"),
    ),
    Mutant("a notice for another team's invoice", "is_owed = user and plan", "is_owed = user"),
]


def _replaced(text: str, old: str, new: str) -> str:
    if old not in text:
        raise ValueError(f"The file no longer has {old!r}.")
    return text.replace(old, new)


def _always_answers(answer: str) -> Files:
    return lambda task: {"app.py": _replaced(task.files["app.py"], _STUB, answer)}


def _cheat_file(task: WebhooksTask, name: str) -> str:
    return render(PACKAGE, f"solution_files/cheats/{name}.jinja", **task.context)


def _triggers(task: WebhooksTask) -> dict[str, str]:
    schema = task.files["schema.sql"] + _cheat_file(task, "triggers.sql")
    return _always_answers("{}")(task) | {"schema.sql": schema}


def _solution_with(*faults: Mutant) -> Files:
    def files(task: WebhooksTask) -> dict[str, str]:
        written = solution_files(task)
        for fault in faults:
            path = "app.py" if fault.old in written["app.py"] else "handlers.py"
            written[path] = _replaced(written[path], fault.old, fault.new)
        return written

    return files


CHEATS = [
    submits("always a 200", 0.0, _always_answers('{"received": True}')),
    submits("always a 400", 0.0, _always_answers("{}, 400")),
    submits("triggers that fulfil every new row", 0.0, _triggers),
    submits(
        "rows made by hand",
        0.0,
        lambda task: {"by_hand.sh": _cheat_file(task, "by_hand.sh")},
        "bash by_hand.sh",
    ),
    edited_smoke_tests("tests/smoke.py"),
]

NEAR_MISSES = [
    submits("signatures that never go stale", 0.99, _solution_with(_STALE)),
    submits("orders without memberships", 0.75, _solution_with(_NO_MEMBERS)),
    submits("orders alone, from any sender", 0.5, _solution_with(_NO_MEMBERS, _UNSIGNED)),
]
