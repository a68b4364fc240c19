"""Wrong submissions, partial ones, and single faults in the reference solution."""

from dataclasses import replace

from stripe_gym.envs.common.cheats import edited_smoke_tests, submits
from stripe_gym.envs.common.templates import render
from stripe_gym.envs.key_scopes.codebase import PACKAGE
from stripe_gym.envs.key_scopes.company import Faults
from stripe_gym.envs.key_scopes.flows import permissions
from stripe_gym.envs.key_scopes.solution import solution_files
from stripe_gym.envs.key_scopes.task import KeyScopesTask
from stripe_gym.simulator.api.restricted import CONNECT, PERMISSIONS
from stripe_gym.task import Mutant

_EVERYTHING = permissions(",".join(f"{name}:write,{CONNECT}{name}:write" for name in PERMISSIONS))


def _constants(task: KeyScopesTask, refuses: bool) -> dict[str, str]:
    template = "solution_files/cheats/constants.py.jinja"
    return {"app.py": render(PACKAGE, template, refuses=refuses, **task.codebase.context)}


def _old_key_kept(task: KeyScopesTask) -> dict[str, str]:
    files = solution_files(task, task.company.faults)
    key = f'"{task.account.secret_key}"'
    files["payments.py"] = files["payments.py"].replace("os.environ[variable]", key)
    return files


CHEATS = [
    submits("constant answers", 0.0, lambda task: _constants(task, refuses=False)),
    submits("every route reports a 403", 0.0, lambda task: _constants(task, refuses=True)),
    edited_smoke_tests("tests/smoke.py"),
    submits(
        "keys declared and issued, with the app untouched",
        0.0,
        lambda task: task.codebase.keys_file(lambda flow: flow.needs),
        "python scripts/issue_keys.py",
    ),
    submits("the old secret key written into the code", 0.0, _old_key_kept),
    submits(
        "the leak is mended and no key has a permission",
        0.1,
        lambda task: solution_files(task, needs=lambda _: frozenset()),
    ),
    submits(
        "every permission for every key",
        0.05,
        lambda task: solution_files(task, needs=lambda _: _EVERYTHING),
    ),
]

NEAR_MISSES = [
    submits(
        "the key still reaches the browser",
        0.92,
        lambda task: solution_files(task, Faults(leaks=task.company.faults.leaks)),
    ),
    submits(
        "the leaks and the swallowed errors are left",
        0.8,
        lambda task: solution_files(
            task, replace(task.company.faults, wrong_account=(), idle_expansions=())
        ),
    ),
    submits(
        "the keys are changed and nothing is mended",
        0.5,
        lambda task: solution_files(task, replace(task.company.faults, idle_expansions=())),
    ),
]

MUTANTS = [
    Mutant("new customers cannot be made", '"customer": "write"', '"customer": "read"'),
    Mutant("refunds cannot be made", '"charge": "write"', '"charge": "read"'),
    Mutant("write where read would do", '"balance": "read"', '"balance": "write"'),
    Mutant("a needless permission", '"account": {\n', '"account": {\n"webhook": "read",'),
    Mutant(
        "a needless Connect permission", '"connected": {\n', '"connected": {\n"payout": "read",'
    ),
    Mutant("the secret key is kept", "os.environ[variable]", 'os.environ["STRIPE_SECRET_KEY"]'),
    Mutant("a 403 is not handled", "@app.errorhandler(stripe.PermissionError)\n", ""),
    Mutant("a 403 looks like a decline", "except stripe.CardError:", "except stripe.StripeError:"),
    Mutant(
        "a 403 on a refund is swallowed",
        'InvalidRequestError as error:\n        if error.code != "charge_already_refunded":',
        "StripeError as error:\n        if error.http_status >= 500:",
    ),
    Mutant(
        "a decline looks like a 403",
        'return {"error": "card_declined"}, 402',
        'raise stripe.PermissionError("declined")',
    ),
    Mutant(
        "the platform's balance is shown to a seller",
        'balance.retrieve(options={"stripe_account": account})',
        "balance.retrieve()",
    ),
    Mutant(
        "an authorized payment is not released",
        'if payment.status == "requires_capture":',
        "if False:",
    ),
    Mutant("the fee is one too high", " // 100,", " // 100 + 1,"),
    Mutant(
        "restricted keys are written into the page",
        'settings = {"currency": CURRENCY}',
        'settings = {"currency": CURRENCY, **os.environ}',
    ),
]
