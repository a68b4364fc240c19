"""Reads a promoter's list of the tickets that they sold."""

import csv
import io
import re
from dataclasses import dataclass
from decimal import Decimal

from boxoffice import fields
from boxoffice.errors import Invalid

COLUMNS = ("ref", "email", "name", "tier", "quantity", "price")
MOST_ROWS = 1000

_PRICE = re.compile(r"[0-9]{1,6}(\.[0-9]{1,2})?")
_QUANTITY = re.compile(r"[0-9]{1,5}")


@dataclass(frozen=True)
class Sale:
    row: int
    ref: str
    email: str
    name: str
    tier: str
    quantity: int
    price: int


def _cents(text: str) -> int:
    if not _PRICE.fullmatch(text):
        raise Invalid("price must be an amount such as 41.50.")
    return int(Decimal(text) * 100)


def _quantity(text: str) -> int:
    if not _QUANTITY.fullmatch(text) or int(text) == 0:
        raise Invalid("quantity must be a whole number above 0.")
    return int(text)


def _sale(row: int, values: dict[str, str]) -> Sale:
    try:
        return Sale(
            row=row,
            ref=fields.text(values, "ref", 64),
            email=fields.email(values),
            name=fields.text(values, "name") if values["name"] else "",
            tier=fields.text(values, "tier"),
            quantity=_quantity(values["quantity"]),
            price=_cents(values["price"]),
        )
    except Invalid as error:
        raise Invalid(f"Row {row}: {error.message}") from None


def _table(text: str) -> list[list[str]]:
    reader = csv.reader(io.StringIO(text.removeprefix("\ufeff"), newline=""), skipinitialspace=True)
    try:
        stripped = [[cell.strip() for cell in row] for row in reader]
    except csv.Error as error:
        raise Invalid(f"The file is not CSV: {error}.") from None
    return [row for row in stripped if any(row)]


def parse(text: str) -> list[Sale]:
    table = _table(text)
    if not table:
        raise Invalid("The file is empty.")
    header = [name.lower() for name in table[0]]
    missing = [name for name in COLUMNS if name not in header]
    if missing:
        raise Invalid(f"The file lacks these columns: {', '.join(missing)}.")
    if len(table) - 1 > MOST_ROWS:
        raise Invalid(f"A file can have at most {MOST_ROWS} rows.")
    sales = []
    for row, cells in enumerate(table[1:], start=1):
        if len(cells) != len(header):
            raise Invalid(f"Row {row} has {len(cells)} values for {len(header)} columns.")
        sales.append(_sale(row, dict(zip(header, cells, strict=True))))
    return sales
