from datetime import date

from core.dates import add_months, days_between
from core.money import from_major, major, percent_of


def test_adds_months():
    assert add_months(date(2027, 11, 15), 3) == date(2028, 2, 15)


def test_counts_days():
    assert days_between(date(2027, 3, 10), date(2027, 4, 10)) == 31


def test_takes_a_percentage():
    assert percent_of(2000, 15) == 300


def test_writes_and_reads_major_units():
    assert major(1250) == "12.50"
    assert from_major("12.50") == 1250
    assert from_major("twelve") is None
