"""The rows that the old service has left in its database."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from stripe_gym.envs.sdk_upgrade_java.cases import Case
from stripe_gym.grading.app_driver import sql_insert
from stripe_gym.simulator.store import Json

# Stripe adds new fields to old API versions too, but `toJson()` writes only those of its model.
UNKNOWN_TO_OLD_MODELS = {
    "invoice": ("parent", "total_taxes", "amount_overpaid", "amount_paid_off_stripe"),
    "line_item": ("parent", "pricing", "taxes", "subtotal", "quantity_decimal"),
    "subscription": ("billing_mode", "billing_schedules"),
    "subscription_item": ("current_period_start", "current_period_end"),
    "credit_note": ("refunds", "total_taxes", "pre_payment_amount", "post_payment_amount"),
}


def seed_scripts(members: Sequence[Json], cases: Sequence[Case]) -> list[str]:
    """The members, and then a script for each other row, since a payload is long."""
    rows = ({"id": m["id"], "name": m["name"], "stripe_customer": m["stripe"]} for m in members)
    first = "".join(f"{sql_insert('members', row)}\n" for row in rows)
    return [first, *(f"{script}\n" for case in cases for script in _inserts(case))]


def _inserts(case: Case) -> Iterator[str]:
    for step in case.stored:
        if step.event:
            stored = _as_written(step.event.old["data"]["object"])
            row = {"kind": stored["object"], "subject": step.subject, "payload": _text(stored)}
            yield sql_insert("snapshots", row)
        else:
            params = {"customer": step.subject, **(step.body or {})}
            yield sql_insert("tab_lines", {"customer": step.subject, "params": _text(params)})


def _as_written(value: Any) -> Any:
    if isinstance(value, list):
        return [_as_written(each) for each in value]
    if isinstance(value, dict):
        unknown = UNKNOWN_TO_OLD_MODELS.get(value.get("object", ""), ())
        return {name: _as_written(each) for name, each in value.items() if name not in unknown}
    return value


def _text(value: Json) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
