"""JSON exactly as the standard library reads and writes it, by `orjson` wherever the two agree.

They disagree on integers beyond 64 bits, lone surrogates, small floats and what to escape.
"""

import codecs
import json
import re
from typing import Any

import orjson

_COMPACT = json.JSONEncoder(separators=(",", ":"), allow_nan=False)
_INDENTED = json.JSONEncoder(indent=2, ensure_ascii=False)

# One pass over the text turns each digit into 0, so that a plain search can find a long number.
_DIGITS_AS_ZEROS = bytes.maketrans(b"123456789", b"000000000")
_LONG_NUMBER = b"0" * 19
# Where orjson has 0.00001 and 1e-7, the standard library has 1e-05 and 1e-07.
# Each pattern starts with a rare character, which makes it quick to search for.
_LEADING_ZEROS = re.compile(rb"\.0000").search
_NEGATIVE_EXPONENT = re.compile(rb"-(?<=[0-9]e-)[0-9](?![-0-9a-z])").search
# The one ASCII character that only the standard library escapes.
_DELETE = 0x7F
_ESCAPED = "stripe_gym.json_escape"


def encode(value: object) -> str:
    """Compact, and all in ASCII."""
    try:
        text = orjson.dumps(value)
    except orjson.JSONEncodeError:
        return _COMPACT.encode(value)
    if _DELETE in text or _LEADING_ZEROS(text) or _NEGATIVE_EXPONENT(text):
        return _COMPACT.encode(value)
    return (text if text.isascii() else text.decode().encode("ascii", _ESCAPED)).decode()


def encode_indented(value: object) -> bytes:
    """As Stripe sends it. Text that is not valid Unicode, which an error can quote, becomes `?`."""
    try:
        text = orjson.dumps(value, option=orjson.OPT_INDENT_2)
        if not (_LEADING_ZEROS(text) or _NEGATIVE_EXPONENT(text)):
            return text
    except orjson.JSONEncodeError:
        pass
    return _INDENTED.encode(value).encode(errors="replace")


def decode(text: str) -> Any:
    try:
        raw = text.encode()
        # orjson would round a long integer to a float.
        if _LONG_NUMBER not in raw.translate(_DIGITS_AS_ZEROS):
            return orjson.loads(raw)
    except ValueError:
        pass
    return json.loads(text)


def _escape(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeEncodeError):
        raise error
    return json.dumps(error.object[error.start : error.end])[1:-1], error.end


codecs.register_error(_ESCAPED, _escape)
