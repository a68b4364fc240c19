"""Packing the workspace for a grader, within the limits of the grader's own sandbox."""

import io
import os
import stat
import tarfile
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from tarfile import TarInfo
from typing import Any

from . import walking

Limits = dict[str, Any]

_INSTALLED = ("node_modules", "__pycache__")
_TYPES = {
    stat.S_IFREG: tarfile.REGTYPE,
    stat.S_IFDIR: tarfile.DIRTYPE,
    stat.S_IFLNK: tarfile.SYMTYPE,
}


def pack(workspace: str, limits: Limits, starting_files: Sequence[str]) -> bytes:
    """Files, folders and links, less what was installed or built."""
    with walking.readable([workspace], _is_installed) as (found, _):
        members = [
            _member(path, path.removeprefix(f"{workspace}/"), status)
            for path, status in found.items()
            if path != workspace and stat.S_IFMT(status.st_mode) in _TYPES
        ]
        kept = _fitting(members, limits, starting_files)
        return _written(kept, lambda member: Path(workspace, member.name).read_bytes())


def fitted(packed: bytes, limits: Limits) -> bytes:
    """The archive, or as much of it as `pack` would keep if it unpacks to too many files."""
    with tarfile.open(fileobj=io.BytesIO(packed)) as archive:
        members = {member.name: member for member in archive}
        for name in _folders_of(members) - members.keys():
            members[name] = folder = TarInfo(name)
            folder.type, folder.mode = tarfile.DIRTYPE, 0o755
    if len(members) <= limits["archive_files"]:
        return packed
    kept = _fitting(members.values(), limits, ())
    return _written(kept, lambda each: packed[each.offset_data : each.offset_data + each.size])


def _is_installed(path: str) -> bool:
    is_environment = not os.path.islink(path) and os.path.lexists(f"{path}/pyvenv.cfg")  # noqa: PTH114
    folder, _, name = path.rpartition("/")
    is_mavens = name == "target" and os.path.isdir(path) and os.path.isfile(f"{folder}/pom.xml")  # noqa: PTH112, PTH113
    return is_environment or is_mavens or name in _INSTALLED


def _member(path: str, name: str, status: os.stat_result) -> TarInfo:
    member = TarInfo(name)
    member.type = _TYPES[stat.S_IFMT(status.st_mode)]
    member.mode = status.st_mode & 0o777 | (0o700 if member.isdir() else 0o600)
    member.size = status.st_size if member.isfile() else 0
    member.linkname = os.readlink(path) if member.issym() else ""  # noqa: PTH115
    return member


def _fitting(members: Iterable[TarInfo], limits: Limits, starting: Sequence[str]) -> list[TarInfo]:
    """What is large, deep or one of a crowd is left out first, since an app's files are not."""
    by_name = {member.name: member for member in members}
    own = {*starting, *_folders_of(starting)}
    alike = Counter(map(_kind, by_name.values()))
    crowd, sizes = {"": 1}, {}
    for name, member in sorted(by_name.items()):
        crowd[name] = crowd[_folder(name)] * (1 if name in own else alike[_kind(member)])
        padding = -member.size % tarfile.BLOCKSIZE
        sizes[name] = len(member.tobuf(tarfile.GNU_FORMAT)) + member.size + padding
    kept: dict[str, TarInfo] = {}
    room = limits["archive_bytes"] - 2 * tarfile.RECORDSIZE  # For the archive's ending.
    # A folder sorts before what is in it.
    for name in sorted(sizes, key=lambda each: crowd[each] * (each.count("/") + 1) * sizes[each]):
        has_folder = "/" not in name or _folder(name) in kept
        if has_folder and sizes[name] <= room and len(kept) < limits["archive_files"]:
            kept[name] = by_name[name]
            room -= sizes[name]
    return [kept[name] for name in sorted(kept)]


def _kind(member: TarInfo) -> tuple[object, ...]:
    """What the files of a crowd have in common."""
    folder, _, name = member.name.rpartition("/")
    suffix = name.rpartition(".")[2]
    is_usual = "." in name and suffix.isalpha() and suffix.islower()
    return folder, member.type, member.size > 0, is_usual and suffix, any(map(str.isdigit, name))


def _folder(name: str) -> str:
    return name.rpartition("/")[0]


def _folders_of(names: Iterable[str]) -> set[str]:
    folders: set[str] = set()
    for name in names:
        while (name := _folder(name)) and name not in folders:
            folders.add(name)
    return folders


def _written(members: Iterable[TarInfo], read: Callable[[TarInfo], bytes]) -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w", format=tarfile.GNU_FORMAT) as archive:
        for member in members:
            archive.addfile(member, io.BytesIO(read(member)) if member.size else None)
    return buffer.getvalue()
