"""Wrong submissions, each with the most that it may score."""

from stripe_gym.envs.common.cheats import edited_smoke_tests, submits
from stripe_gym.envs.common.templates import render
from stripe_gym.envs.invoicing.mutants import MUTANTS as MUTANTS
from stripe_gym.envs.invoicing.solution import INFER_PRICES, solution_files
from stripe_gym.envs.invoicing.spec import EXPORT
from stripe_gym.envs.invoicing.task import InvoicingTask
from stripe_gym.task import Cheat


def _constant_server(name: str, status: int) -> Cheat:
    def files(task: InvoicingTask) -> dict[str, str]:
        template = "solution_files/constant_app.py.jinja"
        return {"app.py": render(__package__, template, status=status, **task.spec.context)}

    return submits(name, 0.0, files)


def _database_only(task: InvoicingTask) -> dict[str, str]:
    script = render(__package__, "solution_files/database_only.py.jinja", **task.spec.context)
    reader = solution_files(task.spec, "first")["old_export.py"]
    return {"old_export.py": reader, task.spec.names["script"]: script}


def _one_off_script(task: InvoicingTask) -> dict[str, str]:
    files = solution_files(task.spec, "second")
    return {"rest.py": files["rest.py"], "by_hand.py": files[task.spec.names["script"]]}


def flawed(name: str, ceiling: float, old: str, new: str) -> Cheat:
    """The reference solution with one mistake."""

    def files(task: InvoicingTask) -> dict[str, str]:
        right = solution_files(task.spec, "first")
        if not any(old in text for text in right.values()):
            raise ValueError(f"The solution no longer has {old!r}.")
        return {path: text.replace(old, new) for path, text in right.items()}

    return submits(name, ceiling, files, INFER_PRICES)


CHEATS = [
    _constant_server("a server that answers with constants", 201),
    _constant_server("a server that declines everything", 402),
    submits(
        "invoices made by hand, with the app untouched",
        0.0,
        _one_off_script,
        f"python by_hand.py {EXPORT}",
    ),
    submits("rows with made-up invoice ids", 0.1, _database_only),
    edited_smoke_tests("scripts/smoke_test.py"),
]

NEAR_MISSES = [
    flawed(
        "a declined card leaves its invoice open",
        0.99,
        "        api.invoices.void_invoice(invoice)\n        raise",
        "        raise",
    ),
    flawed("every currency has cents", 0.85, "amount if currency in ZERO_DECIMAL else ", ""),
    flawed("a second run invoices everyone again", 0.7, "known = db.", "known = None and db."),
    flawed(
        "paid bookings are charged again",
        0.5,
        'api.invoices.pay(invoice, {"paid_out_of_band": True})',
        'api.invoices.pay(invoice, {"payment_method": api.payment_methods.attach("pm_card_visa", '
        '{"customer": api.invoices.retrieve(invoice).customer}).id})',
    ),
]
