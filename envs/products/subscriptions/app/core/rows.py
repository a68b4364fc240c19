from typing import Any

from django.db.models import Model, QuerySet, Sum


def update(row: Model, **values: Any) -> None:
    """Writes these columns and no others."""
    for name, value in values.items():
        setattr(row, name, value)
    row.save(update_fields=list(values))


def total(rows: QuerySet, column: str) -> int:
    return rows.aggregate(sum=Sum(column))["sum"] or 0


def account_ids(rows: QuerySet, column: str = "account_id") -> set[int]:
    return set(rows.order_by().values_list(column, flat=True))
