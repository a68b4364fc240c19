"""A call's arguments in the syntaxes that are not JSON. Each reader raises `ValueError`."""

import ast
import json
import re
from typing import Any

Json = dict[str, Any]

_JSON = json.JSONDecoder(strict=False)
_CONSTANTS = {"True": "true", "False": "false", "None": "null"}

_GEMMA_PIECE = re.compile(
    r'\s*+(?:(?P<quote><\|"\|>|<escape>)(?P<text>.*?)(?P=quote)'
    r"|(?P<key>[\w.-]++)(?=\s*+:)|(?P<other>[\w.+-]++|[][{}:,]))",
    re.DOTALL,
)
_DEPTH = {"{": 1, "}": -1}

_KEYWORD = re.compile(r"\s*+(\w++)\s*+=\s*+")
_COMMA = re.compile(r"\s*+,|(?=\s*+\))")
_LAST_BRACKET = re.compile(r"\s*+\)")
_CONSTANT = re.compile("|".join(_CONSTANTS))
_STRING = re.compile(r"""('{3}|"{3}|'|")((?:\\.|(?!\1)[^\\])*)\1""", re.DOTALL)
# Python keeps the backslash of any other escape.
_ESCAPE = re.compile(r"""\\(?:[\\'"abfnrtv\n]|[0-3]?[0-7]{1,2}|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4})""")


def gemma_arguments(text: str, start: int) -> tuple[Json, int]:
    """`{key:<|"|>text<|"|>,other:5}`, and where it ends. Its strings have no escapes."""
    pieces, depth, end = [], 0, start
    while piece := _GEMMA_PIECE.match(text, end):
        end = piece.end()
        if other := piece["other"]:
            pieces.append(_CONSTANTS.get(other, other))
            depth += _DEPTH.get(other, 0)
        else:
            pieces.append(json.dumps(piece["key"] or piece["text"]))
        if depth <= 0:
            break
    arguments = json.loads(" ".join(pieces))
    if not isinstance(arguments, dict):
        raise ValueError("The arguments are not in braces.")
    return arguments, end


def python_arguments(text: str, start: int) -> tuple[Json, int]:
    """`key="text", other=5)`, and where it ends. Values are spelled as in JSON or in Python."""
    arguments, end = {}, start
    while keyword := _KEYWORD.match(text, end):
        arguments[keyword[1]], end = _value(text, keyword.end())
        end = _end_of(_COMMA, text, end)
    return arguments, _end_of(_LAST_BRACKET, text, end)


def _value(text: str, start: int) -> tuple[Any, int]:
    if constant := _CONSTANT.match(text, start):
        return json.loads(_CONSTANTS[constant[0]]), constant.end()
    if not (string := _STRING.match(text, start)):
        return _JSON.raw_decode(text, start)
    try:
        return _JSON.decode(string[0]), string.end()
    except ValueError:
        return _ESCAPE.sub(lambda each: ast.literal_eval(f'"{each[0]}"'), string[2]), string.end()


def _end_of(pattern: re.Pattern[str], text: str, position: int) -> int:
    if not (found := pattern.match(text, position)):
        raise ValueError("The arguments are not a list of key=value.")
    return found.end()
