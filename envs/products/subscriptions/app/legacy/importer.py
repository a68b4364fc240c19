"""
Bulk import of customers who come from another billing system.
"""

import csv
import datetime
import io
import logging
from typing import Any

from django.db import transaction

from accounts import signup
from accounts.models import Account
from billing import plans, subscribing
from billing.models import Subscription
from core.business import setting
from core.dates import add_months, today
from core.errors import Invalid, Refusal
from core.fields import Fields
from core.money import from_major

logger = logging.getLogger(__name__)

COLUMNS = ["ref", "name", "email", "country", "plan", "interval", "seats", "price", "paid_until"]
MAX_ROWS = 500


def read_rows(text: str) -> list[dict[str, str]]:
    reader = csv.reader(io.StringIO(text.lstrip("\ufeff"), newline=""))
    try:
        lines = [[cell.strip() for cell in line] for line in reader]
    except csv.Error as problem:
        raise Invalid(f"The file is not CSV: {problem}") from None
    lines = [line for line in lines if any(line)]
    header = [name.lower() for name in lines[0]] if lines else []

    missing = [name for name in COLUMNS if name not in header]
    if missing:
        raise Invalid("The file lacks these columns: " + ", ".join(missing))
    if len(lines) - 1 > MAX_ROWS:
        raise Invalid(f"A file can have at most {MAX_ROWS} rows.")

    rows = []
    for line in lines[1:]:
        cells = dict(zip(header, line, strict=False))
        rows.append({name: cells.get(name, "") for name in COLUMNS})
    return rows


def run(text: str) -> dict[str, Any]:
    result = {"imported": [], "skipped": [], "rejected": []}
    for row in read_rows(text):
        try:
            imported = import_row(row)
        except Refusal as refusal:
            logger.info("rejected row %r: %s", row["ref"], refusal.message)
            result["rejected"].append({"ref": row["ref"], "code": refusal.code})
            continue
        if imported is None:
            result["skipped"].append(row["ref"])
        else:
            result["imported"].append(imported)
    return result


@transaction.atomic
def import_row(row: dict[str, str]) -> dict[str, Any] | None:
    fields = Fields(row)
    ref = fields.text("ref")
    if Account.objects.filter(import_ref=ref).exists():
        return None

    plan = fields.choice("plan", plans.ON_SALE)
    interval = fields.choice("interval", plans.INTERVALS)
    seats = parse_seats(row["seats"])
    subscribing.check_within_plan(plan, seats)
    price = from_major(row["price"])
    if price is None:
        raise Invalid("`price` must be an amount such as 49.90.")
    paid_until = fields.day("paid_until")
    if paid_until < today():
        raise Invalid("`paid_until` has passed.")

    account, token = signup.open_account(fields)
    account.import_ref = ref
    account.save(update_fields=["import_ref"])

    renews_on = paid_until + datetime.timedelta(days=1)
    Subscription.objects.create(
        account=account,
        kind="standard",
        status="active",
        plan=plan,
        interval=interval,
        seats=seats,
        base_price=price,
        seat_price=plans.get(plan).seat,
        included_seats=seats,
        year_months=setting("year_months"),
        started_on=today(),
        anchor_day=renews_on.day,
        period_start=today(),
        period_end=renews_on,
        cycle_start=add_months(renews_on, -12 if interval == "year" else -1),
    )
    return {"ref": ref, "account": account.pk, "token": token}


def parse_seats(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 9) or int(text) < 1:
        raise Invalid("`seats` must be a whole number, 1 or more.")
    return int(text)
