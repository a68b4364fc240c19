"""The packages that a task declares for its sandbox, beside those that every sandbox has."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

_PIP_PIN = re.compile(
    r"(?P<name>[a-z0-9](?:[\w.-]*[a-z0-9])?)(?:\[[\w.-]+(?:,[\w.-]+)*\])?"
    r"==(?:\d+!)?\d+(?:\.\d+)*(?:(?:a|b|rc)\d+)?(?:\.post\d+)?(?:\.dev\d+)?(?:\+[a-z0-9.]+)?",
    re.ASCII | re.IGNORECASE,
)
_NPM_PIN = re.compile(
    r"(?P<name>(?:@[a-z0-9][\w.-]*/)?[a-z0-9][\w.-]*)@\d+\.\d+\.\d+(?:-[a-z0-9]+(?:[.-][a-z0-9]+)*)?",
    re.ASCII | re.IGNORECASE,
)
_ARCHIVES = (
    ".whl",
    ".zip",
    ".tar",
    ".gz",
    ".tgz",
)  # An installer would take such a pin for a file.


@dataclass(frozen=True)
class Packages:
    """Exact pins of direct dependencies, in any order.

    Their own dependencies are the newest before `published_before` of offered.toml.
    """

    pip: tuple[str, ...] = ()  # Such as "django==5.2.7".
    npm: tuple[str, ...] = ()  # Such as "libsql@0.5.22".

    def __post_init__(self) -> None:
        object.__setattr__(self, "pip", _checked("pip", self.pip, _PIP_PIN, "django==5.2.7"))
        object.__setattr__(self, "npm", _checked("npm", self.npm, _NPM_PIN, "libsql@0.5.22"))

    def __bool__(self) -> bool:
        return bool(self.pip or self.npm)

    def __str__(self) -> str:
        return ", ".join((*self.pip, *self.npm))


def pip_name(pin: str) -> str:
    """As PyPI compares it."""
    return re.sub(r"[-_.]+", "-", re.split(r"[\[=]", pin)[0]).lower()


def _checked(installer: str, given: object, form: re.Pattern[str], example: str) -> tuple[str, ...]:
    if isinstance(given, str | bytes) or not isinstance(given, Iterable):
        raise TypeError(f"{installer} must be a tuple of pins, like ({example!r},), not {given!r}")
    pins: dict[str, str] = {}
    for each in given:
        match = form.fullmatch(each.strip()) if isinstance(each, str) else None
        if not match or match[0].endswith(_ARCHIVES):
            raise ValueError(f"{installer} takes exact pins, like {example!r}, not {each!r}")
        name = pip_name(match["name"]) if installer == "pip" else match["name"]
        if pins.setdefault(name, match[0]) != match[0]:
            raise ValueError(f"{installer} pins {name} twice: {pins[name]!r} and {match[0]!r}")
    return tuple(sorted(pins.values()))


NO_PACKAGES = Packages()
