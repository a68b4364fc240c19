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
# The whole pin is its name, since a repository can hold several releases of one artifact.
_MAVEN_PIN = re.compile(
    r"(?P<name>\w[\w-]*(?:\.[\w-]+)*:\w[\w.-]*:v?\d[\w.+-]*(?<!-SNAPSHOT))", re.ASCII
)
_ARCHIVES = (".whl", ".zip", ".tar", ".gz", ".tgz")  # An installer would take the pin for a file.
_FORMS = {
    "pip": (_PIP_PIN, "django==5.2.7"),
    "npm": (_NPM_PIN, "libsql@0.5.22"),
    "maven": (_MAVEN_PIN, "com.stripe:stripe-java:30.0.0"),
}


@dataclass(frozen=True)
class Packages:
    """Exact pins of direct dependencies, in any order.

    What they leave open is the newest release before `published_before` of offered.toml.
    """

    pip: tuple[str, ...] = ()  # Such as "django==5.2.7".
    npm: tuple[str, ...] = ()  # Such as "libsql@0.5.22".
    maven: tuple[str, ...] = ()  # Such as "com.stripe:stripe-java:30.0.0". They bring Java.

    def __post_init__(self) -> None:
        for field, form in _FORMS.items():
            object.__setattr__(self, field, _checked(field, getattr(self, field), *form))

    def by_field(self) -> dict[str, tuple[str, ...]]:
        """The fields that have pins."""
        return {field: pins for field in _FORMS if (pins := getattr(self, field))}

    def __bool__(self) -> bool:
        return bool(self.by_field())

    def __str__(self) -> str:
        return ", ".join(pin for pins in self.by_field().values() for pin in pins)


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
