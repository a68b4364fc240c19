"""The packages that can be installed in the sandbox."""

import functools
import tomllib
from pathlib import Path
from typing import Any, Literal

REQUIREMENTS = Path(__file__).with_name("requirements.txt")


@functools.cache
def pins() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("offered.toml").read_text())


def published_before() -> str:
    return str(pins()["published_before"].isoformat())


def preinstalled() -> dict[str, str]:
    """The version of each package that the sandbox's Python starts with."""
    lines = REQUIREMENTS.read_text().splitlines()
    return dict(line.split("==") for line in lines if line and not line.startswith("#"))


def versions(installer: Literal["pip", "npm"], name: str) -> tuple[str, ...]:
    """From old to new. Raises `KeyError` for a package that is not offered."""
    if installer == "pip" and name not in pins()["pip"]:
        return (preinstalled()[name],)
    return tuple(pins()[installer][name])
