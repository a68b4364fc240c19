"""Packing the workspace. While the agent has processes, it must run as a program of its own."""

import contextlib
import io
import os
import stat
import sys
import tarfile
from pathlib import Path

_ENTRY_BYTES = 1024  # What tar spends on a header and padding.
_INSTALLED = ("node_modules", "__pycache__")


def pack(folder: str, limit: int) -> bytes:
    """Files and links, less what was installed. Past `limit`, the largest files are left out."""
    workspace = Path(folder)
    entries = sorted(_entries(workspace), key=lambda entry: (entry[1].st_size, entry[0]))
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for path, status in entries:
            if buffer.tell() + status.st_size + _ENTRY_BYTES > limit:
                break
            member = tarfile.TarInfo(str(path.relative_to(workspace)))
            member.mode = stat.S_IMODE(status.st_mode) & 0o777 | 0o600
            if stat.S_ISLNK(status.st_mode):
                member.type, member.linkname = tarfile.SYMTYPE, os.readlink(path)  # noqa: PTH115
                archive.addfile(member)
            else:
                if not os.access(path, os.R_OK):
                    path.chmod(member.mode)
                member.size = status.st_size
                with path.open("rb") as content:
                    archive.addfile(member, content)
    return buffer.getvalue()


def _entries(workspace: Path) -> list[tuple[Path, os.stat_result]]:
    entries = []
    folders = [workspace]
    while folders:
        folder = folders.pop()
        with contextlib.suppress(OSError):  # A path longer than the system allows.
            if not os.access(folder, os.R_OK | os.X_OK):
                folder.chmod(0o700)
            if folder != workspace and os.path.lexists(folder / "pyvenv.cfg"):
                continue
            for path in folder.iterdir():
                if path.name in _INSTALLED:
                    continue
                status = path.lstat()
                if stat.S_ISDIR(status.st_mode):
                    folders.append(path)
                elif stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode):
                    entries.append((path, status))
    return entries


if __name__ == "__main__":
    sys.stdout.buffer.write(pack(sys.argv[1], int(sys.argv[2])))
