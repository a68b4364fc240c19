"""Reads the fields of a request, and refuses those that are malformed."""

import re
import unicodedata
from collections.abc import Collection, Mapping
from datetime import date
from typing import Any

from core.errors import Invalid

LARGEST = 99_999_999
LONGEST = 200

_EMAIL = re.compile(r"[^@\s,;<>]+@[^@\s,;<>.]+(\.[^@\s,;<>.]+)+")
_DAY = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")


class Fields:
    def __init__(self, values: Mapping[str, Any]) -> None:
        self.values = values

    def __contains__(self, name: str) -> bool:
        return name in self.values

    def given(self, name: str) -> bool:
        return self.values.get(name) is not None

    def text(self, name: str, longest: int = LONGEST) -> str:
        text = self.optional_text(name, longest)
        if not text:
            raise Invalid(f"`{name}` is required.")
        return text

    def optional_text(self, name: str, longest: int = LONGEST) -> str:
        value = self.values.get(name)
        if value is None:
            return ""
        if not isinstance(value, str):
            raise Invalid(f"`{name}` must be text.")
        text = value.strip()
        if len(text) > longest:
            raise Invalid(f"`{name}` can have at most {longest} characters.")
        if not text.isprintable() and any(_is_unusable(character) for character in text):
            raise Invalid(f"`{name}` has a character that cannot be stored.")
        return text

    def email(self, name: str) -> str:
        address = self.text(name).lower()
        if not _EMAIL.fullmatch(address):
            raise Invalid(f"`{name}` must be an email address.")
        return address

    def integer(self, name: str, least: int = 1, most: int = LARGEST) -> int:
        value = self.values.get(name)
        if isinstance(value, bool) or not isinstance(value, int):
            raise Invalid(f"`{name}` must be a whole number.")
        if not least <= value <= most:
            raise Invalid(f"`{name}` must be from {least} to {most}.")
        return value

    def optional_integer(self, name: str, least: int = 1, most: int = LARGEST) -> int | None:
        return self.integer(name, least, most) if self.given(name) else None

    def flag(self, name: str) -> bool:
        value = self.values.get(name)
        if not isinstance(value, bool):
            raise Invalid(f"`{name}` must be true or false.")
        return value

    def optional_flag(self, name: str) -> bool:
        return self.given(name) and self.flag(name)

    def choice(self, name: str, choices: Collection[str]) -> str:
        value = self.text(name)
        if value not in choices:
            raise Invalid(f"`{name}` must be one of: {', '.join(choices)}.")
        return value

    def day(self, name: str) -> date:
        text = self.text(name)
        try:
            day = date.fromisoformat(text)
        except ValueError:
            day = None
        if day is None or not _DAY.fullmatch(text) or not 1970 <= day.year < 9000:
            raise Invalid(f"`{name}` must be a day, written YYYY-MM-DD.")
        return day

    def optional_day(self, name: str) -> date | None:
        return self.day(name) if self.given(name) else None


def _is_unusable(character: str) -> bool:
    return character not in "\t\r\n" and unicodedata.category(character) in ("Cc", "Cs")
