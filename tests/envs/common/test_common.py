import csv
import io
import random
from datetime import date
from decimal import Decimal

import pytest
from dateutil.parser import parse

from stripe_gym.envs.common.exports import ExportStyle
from stripe_gym.envs.common.penalties import penalty
from stripe_gym.envs.common.people import people
from stripe_gym.grading import Check, score
from stripe_gym.instance import SPLITS, Instance


def hard_style(split="train", day_first=True):
    return ExportStyle.draw(Instance("any", split, "hard", 0), day_first)


@pytest.mark.parametrize("split", SPLITS)
@pytest.mark.parametrize("day_first", [True, False])
def test_every_spelling_of_a_date_reads_back_by_the_notes(split, day_first):
    style, rng, day = hard_style(split, day_first), random.Random(0), date(2027, 5, 6)
    spellings = {style.day(day, rng).strip() for _ in range(100)}
    assert len(spellings) == 5
    for text in spellings:
        assert parse(text, dayfirst=day_first and text.endswith("/2027")).date() == day


@pytest.mark.parametrize(("currency", "value"), [("usd", 12500), ("jpy", 1250000)])
def test_every_spelling_of_an_amount_has_its_value(currency, value):
    style, rng = hard_style(), random.Random(0)
    spellings = {style.amount(1250000, currency, rng) for _ in range(100)}
    assert {Decimal(text.replace(",", "")) for text in spellings} == {value}


def test_a_file_has_its_rows_blank_rows_and_a_duplicate():
    rows = [[str(number), "a, b"] for number in range(5)]
    text = hard_style().write(["id", "name"], rows, random.Random(0))
    header, *found = csv.reader(io.StringIO(text.removeprefix("\ufeff"), newline=""))
    assert header == ["id", "name"]
    assert [] in found and ["", ""] in found
    assert len([row for row in found if any(row)]) == 6
    assert all(row in found for row in rows)


def test_a_penalty_takes_its_share_and_its_absence_gives_nothing():
    checks = [Check("a", 3, True), Check("b", 1, False)]
    assert penalty("harm", 0.2, checks, []) == []
    assert score(checks + penalty("harm", 0.2, checks, ["x"])) == pytest.approx(0.6)


def test_no_two_people_share_an_address():
    everyone = [each for split in SPLITS for each in people(split, 320, random.Random(0))]
    assert len({each.email for each in everyone}) == 640
