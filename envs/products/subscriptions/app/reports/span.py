from datetime import date
from typing import NamedTuple

from core.errors import Invalid
from core.fields import Fields


class Span(NamedTuple):
    """Days from `first` to `last`, both included."""

    first: date
    last: date


def read_span(query: Fields) -> Span:
    span = Span(query.day("from"), query.day("to"))
    if span.first > span.last:
        raise Invalid("`from` is after `to`.")
    return span
