"""Two correct solutions, which share neither code nor a way of using Stripe."""

import re

from stripe_gym.envs.common.steps import bash, start_server, write_files
from stripe_gym.envs.invoicing.spec import EXPORT, START, Spec
from stripe_gym.envs.invoicing.task import InvoicingTask
from stripe_gym.task import Observation, Play, call

INFER_PRICES = f"python old_export.py {EXPORT}"

_STRPTIME = {
    "yyyy": "%Y",
    "MMMM": "%B",
    "MMM": "%b",
    "MM": "%m",
    "dd": "%d",
    "d": "%d",
    "EEE": "%a",
}
_GET = "source .env; get() { curl -s -u $STRIPE_SECRET_KEY: https://api.stripe.com/v1/$1; }"
_SAMPLE = "/tmp/sample.csv"


def solution_files(spec: Spec, which: str) -> dict[str, str]:
    formats = [
        re.sub(r"[A-Za-z]+", lambda field: _STRPTIME[field[0]], pattern)
        for pattern in spec.style.date_patterns
    ]
    return spec.render_folder(f"solution_files/{which}", date_formats=formats)


def solve(task: InvoicingTask, _: Observation) -> Play:
    """With the SDK: prices inferred once, a Price a currency, and cards that pay Invoices."""
    spec = task.spec
    yield bash("cat README.md docs/api.md")
    yield bash("cat docs/migration.md")
    yield bash(
        f"{_GET}\nget products | jq -c '.data[] | {{name, metadata}}'\n"
        "get customers | jq -c '.data[] | [.email, .invoice_settings.default_payment_method]'\n"
        "get invoiceitems | jq -c '.data[] | {description, invoice}'"
    )
    yield bash(f"cat schema.sql db.py app.py {spec.names['script']}")
    yield bash(f"head -n 25 {EXPORT}; wc -l {EXPORT}")
    yield call("search_docs", query="mark an invoice paid out of band without charging")
    yield from write_files(solution_files(spec, "first"))
    inferred = yield bash(f"{INFER_PRICES} && cat prices.json")

    # A sample is enough to try it on, and the second run must find nothing to do.
    migration = spec.migration(_SAMPLE)
    migrated = yield bash(
        f"head -n 13 {EXPORT} > {_SAMPLE}; {migration} && {migration}\n"
        f"{_GET}\nget invoices?limit=100 | jq -c '.data[] | [.metadata[], .status, .total]'"
    )
    yield start_server(START)
    smoke = yield bash("python scripts/smoke_test.py")
    works = (
        inferred["terminal"].startswith(f"{spec.level.rows} bookings")
        and "\n0 bookings added" in migrated["terminal"]
        and smoke["terminal"] == "OK"
    )
    yield call("submit", works=works)


def solve_differently(task: InvoicingTask, _: Observation) -> Play:
    """Over plain HTTP: currency options, adjusting lines, and payments that are attached."""
    yield from write_files(solution_files(task.spec, "second"))
    yield call("submit", works=True)
