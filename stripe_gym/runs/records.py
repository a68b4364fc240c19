"""The one reader of a run's JSON files, so that no command builds on a damaged line."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from stripe_gym.runs import fields
from stripe_gym.runs.fields import Json

FORMAT_VERSION = 1

# pandas has NaN for whatever is missing, and Python's `json` writes that out.
_DECODER = json.JSONDecoder(parse_constant=lambda name: None if name == "NaN" else float(name))


class RunError(ValueError):
    """A folder does not hold the run that was asked for."""


class EpisodeKey(NamedTuple):
    env: str
    seed: int
    run: int

    @classmethod
    def of(cls, result: Json) -> "EpisodeKey":
        return cls(result["env"], result["seed"], result["run"])

    def __str__(self) -> str:
        return re.sub(r"[^\w.-]", "_", f"{self.env}.seed{self.seed}.run{self.run}")


class Results(NamedTuple):
    lines: list[Json]  # One for each episode, in the file's order.
    repeats: int = 0  # Lines that were left out because they repeat an earlier one.
    is_cut: bool = False  # The last line is half written, and was left out.


def read_object(path: Path) -> Json:
    return _object(_text(path), path)


def read_settings(path: Path) -> Json:
    return _in_our_format(read_object(path), path)


def read_results(path: Path, settings: Json) -> Results:
    lines = re.split(r"\r\n?|\n", _text(path) if path.exists() else "")
    lines = [line.lstrip("\ufeff").strip() for line in lines]  # Joined files keep their marks.
    if is_cut := _is_cut(lines[-1]):
        lines.pop()
    found: dict[EpisodeKey, tuple[int, Json]] = {}
    for number, line in enumerate(lines, 1):
        if line:
            place = f"{path}, line {number}"
            result = _result(line, place, settings)
            first, earlier = found.setdefault(key := EpisodeKey.of(result), (number, result))
            if first != number and (name := _first_difference(earlier, result)):
                raise RunError(
                    f"{place} is a second, different result of {key}: its {name} is not that of "
                    f"line {first}. Remove one of them."
                )
    results = [result for _, result in found.values()]
    return Results(results, sum(map(bool, lines)) - len(results), is_cut)


def checked(record: Json, kinds: Mapping[str, fields.Kind], place: object) -> Json:
    try:
        return fields.restored(record, kinds)
    except ValueError as error:
        raise RunError(f"{place}: {error}") from error


def _result(line: str, place: str, settings: Json) -> Json:
    result = _in_our_format(_object(line, place), place)
    if type(result.get("agent")) in (int, float):  # pandas takes a name like "500" for a number.
        result["agent"] = settings.get("agent")
    if result.get("outcome") == "graded":
        return checked(result, fields.RESULT | {"score": fields.SCORE}, place)
    return checked({**result, "score": result.get("score")}, fields.RESULT, place)


def _first_difference(one: Json, other: Json) -> str | None:
    """Columns that are not ours, such as an index, do not count."""
    return next((n for n in fields.RESULT if not fields.is_same(one.get(n), other.get(n))), None)


def _is_cut(line: str) -> bool:
    """Whether a writer stopped within the line. One that an edit spoiled is an error instead."""
    if not (text := line.rstrip("\0")):  # A power cut can leave zeros.
        return bool(line)
    try:
        _DECODER.decode(text)
    except json.JSONDecodeError as error:
        ran_out = error.pos == len(text) or error.msg.startswith("Unterminated string")
        in_last_word = bool(re.fullmatch(r"[\w.+\\-]+", text[error.pos :]))
        return text.startswith("{") and (ran_out or (in_last_word and error.msg != "Extra data"))
    except (ValueError, RecursionError):
        return False
    return text != line


def _text(path: Path) -> str:
    try:
        stored = path.read_bytes()
        return stored.decode(json.detect_encoding(stored))
    except OSError as error:
        raise RunError(f"{path} cannot be read: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise RunError(f"{path}, line {line} is not {error.encoding} text.") from error


def _object(text: str, place: object) -> Json:
    try:
        loaded = _DECODER.decode(text)
    except (ValueError, RecursionError) as error:
        reason = str(error).replace("line 1 column", "column")
        raise RunError(f"{place} is not valid JSON: {reason}") from error
    if not isinstance(loaded, dict):
        raise RunError(f"{place} is not a JSON object.")
    return loaded


def _in_our_format(record: Json, place: object) -> Json:
    if record.get("format") != FORMAT_VERSION:
        raise RunError(f"{place} has format {record.get('format')!r}; this release reads format 1.")
    return record
