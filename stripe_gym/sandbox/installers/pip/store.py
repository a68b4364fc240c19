"""The releases on this machine. Installing one links it into a folder ahead of the system's."""

import site
import sys
import sysconfig
from dataclasses import dataclass
from importlib.metadata import Distribution
from pathlib import Path

from packaging.utils import canonicalize_name
from packaging.version import Version

SYSTEM = Path("/opt/python/packages")
_OTHERS = Path("/opt/pip")
_IN_VIRTUAL_ENVIRONMENT = sys.prefix != sys.base_prefix
_SITE = Path(
    sysconfig.get_path("purelib") if _IN_VIRTUAL_ENVIRONMENT else site.getusersitepackages()
)


@dataclass(frozen=True, order=True)
class Release:
    name: str
    version: Version
    info: Path

    @property
    def distribution(self) -> Distribution:
        return Distribution.at(self.info)

    def __str__(self) -> str:
        return f"{self.name}-{self.version}"


def offered() -> list[Release]:
    """By name, and then from old to new."""
    return sorted(each for folder in (SYSTEM, *_OTHERS.glob("*/*")) for each in _releases(folder))


def installed() -> dict[str, Release]:
    return dict(sorted({each.name: each for each in _releases(SYSTEM) + _releases(_SITE)}.items()))


def install(release: Release) -> None:
    uninstall(release.name)
    if release.info.parent != SYSTEM:
        _SITE.mkdir(parents=True, exist_ok=True)
        for entry in release.info.parent.iterdir():
            (_SITE / entry.name).symlink_to(entry)


def uninstall(name: str) -> None:
    for link in list(_SITE.glob("*")):
        if link.is_symlink() and link.readlink().is_relative_to(_OTHERS / name):
            link.unlink()


def _releases(folder: Path) -> list[Release]:
    found = ((info, info.stem.partition("-")) for info in folder.glob("*-*.dist-info"))
    return [
        Release(canonicalize_name(name), Version(version), info)
        for info, (name, _, version) in found
    ]
