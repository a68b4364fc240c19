import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stripe_gym.simulator.json_text import decode, encode, encode_indented

TEXT = st.text(st.characters(), max_size=6)
SCALARS = st.none() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | TEXT
VALUES = st.recursive(SCALARS, lambda one: st.lists(one) | st.dictionaries(TEXT, one), max_leaves=4)
FLOATS = [
    sign * digits * 10.0**power
    for sign in (1, -1)
    for digits in (1, 1.25)
    for power in range(-12, 23)
]


def check_agreement(value):
    text = json.dumps(value, separators=(",", ":"))
    assert encode(value) == text
    assert repr(decode(text)) == repr(json.loads(text))
    indented = json.dumps(value, indent=2, ensure_ascii=False).encode(errors="replace")
    assert encode_indented(value) == indented


@pytest.mark.parametrize(
    "values",
    [
        FLOATS,
        [2**63 - 1, 2**64, -(2**63), -(2**63) - 1, 10**30 + 1],
        [*map(chr, range(130)), "é×", "\u2028", "😀", "\ud83d", "a\udcffb", "1e-5"],
        [{}, [], {"a": [{}, []]}, {1: 2}, (1, 2)],
    ],
    ids=["floats", "integers", "text", "containers"],
)
def test_the_hard_cases_match_the_standard_library(values):
    for value in values:
        check_agreement(value)
        check_agreement({"value": [value]})


@settings(derandomize=True, deadline=None, database=None)
@given(VALUES)
def test_any_value_matches_the_standard_library(value):
    check_agreement(value)
