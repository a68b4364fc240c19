"""The releases on this machine. Installing one links it into a folder ahead of the system's."""

import shutil
import site
import sys
import sysconfig
from dataclasses import dataclass
from importlib.metadata import Distribution
from pathlib import Path

from packaging.utils import canonicalize_name
from packaging.version import Version

SYSTEM = (Path("/opt/python/packages"), Path("/opt/packages/python"))  # The later one wins.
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

    @property
    def is_copy(self) -> bool:
        """Whether the real pip installed it."""
        return self.info.parent == _SITE and not self.info.is_symlink()

    def entries(self) -> set[str]:
        """The names that it adds to a folder of packages."""
        lines = (self.info / "RECORD").read_text().splitlines()
        return {line.partition(",")[0].partition("/")[0] for line in lines} - {"bin", ".."}

    def __str__(self) -> str:
        return f"{self.name}-{self.version}"


def offered() -> list[Release]:
    """By name, and then from old to new."""
    releases = _releases(*_OTHERS.glob("*/*"), *SYSTEM)
    return sorted({(each.name, each.version): each for each in releases}.values())


def installed() -> dict[str, Release]:
    return dict(sorted({each.name: each for each in _releases(*SYSTEM, _SITE)}.items()))


def install(release: Release) -> None:
    _unlink(release.name)
    if release != installed().get(release.name):
        _SITE.mkdir(parents=True, exist_ok=True)
        for entry in release.entries():
            (_SITE / entry).symlink_to(release.info.resolve().with_name(entry))


def copy_links() -> None:
    """The real pip can replace or remove only what it could have installed."""
    for entry in set().union(*(each.entries() for each in _releases(_SITE) if not each.is_copy)):
        if (link := _SITE / entry).is_symlink():
            source = link.resolve()
            link.unlink()
            (shutil.copytree if source.is_dir() else shutil.copy)(source, link)


def _unlink(name: str) -> None:
    entries = [each.entries() for each in _releases(_SITE) if each.name == name]
    for entry in set().union(*entries):
        if (_SITE / entry).is_symlink():
            (_SITE / entry).unlink()


def _releases(*folders: Path) -> list[Release]:
    infos = (info for folder in folders for info in folder.glob("*-*.dist-info"))
    found = ((info, info.stem.partition("-")) for info in infos)
    return [
        Release(canonicalize_name(name), Version(version), info)
        for info, (name, _, version) in found
    ]
