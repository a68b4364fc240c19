"""Runs in a grading's sandbox. It names a copy of stripe-java that is not the given release.

It looks among the service's own classes and resources, and in every jar that a program has open.
"""

import sys
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path
from zipfile import BadZipFile, ZipFile, is_zipfile

_PACKAGE = "com/stripe/"


@cache
def _classes_in(jar: Path) -> dict[str, int]:
    """Their checksums."""
    with suppress(OSError, BadZipFile), ZipFile(jar) as archive:
        return {one.filename: one.CRC for one in archive.infolist() if _is_ours(one.filename)}
    return {}


def _is_ours(name: str) -> bool:
    return name.startswith(_PACKAGE) and name.endswith(".class")


def _open_files() -> set[Path]:
    found = set()
    for link in Path("/proc").glob("[0-9]*/fd/*"):
        with suppress(OSError):
            found.add(link.readlink())
    return found


def problem(genuine: Path) -> str:
    for path in sorted({*_open_files(), *Path("target/classes").resolve().rglob("*")} - {genuine}):
        if not path.is_file():
            continue
        name = _PACKAGE + str(path).rpartition(f"/{_PACKAGE}")[2]
        if f"/{_PACKAGE}" in str(path) and _is_ours(name):
            classes = {name: zlib.crc32(path.read_bytes())}
        else:
            classes = _classes_in(path) if is_zipfile(path) else {}
        if any(_classes_in(genuine).get(name, crc) != crc for name, crc in classes.items()):
            return f"{path.name} is of another SDK than {genuine.name}"
    return ""


if __name__ == "__main__":
    sys.exit(problem(Path(sys.argv[1])) or None)
