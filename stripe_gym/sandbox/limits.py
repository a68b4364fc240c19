"""What one sandbox may use. `docs/security.md` states the usual figures."""

import math
from dataclasses import dataclass, fields

MIB = 1 << 20

# With less, the sandbox's own programs do not run.
_LEAST = {
    "memory_bytes": 64 * MIB,
    "workspace_bytes": MIB,
    "scratch_bytes": MIB,
    "archive_bytes": MIB,
    "output_bytes": 1024,
    "files": 100,
    "processes": 16,
}
_MOST_SNAPSHOT_BYTES = 512 * MIB  # A stored snapshot of over 2 GiB does not open.


@dataclass(frozen=True)
class Limits:
    default_seconds: int = 60
    max_seconds: int = 300
    output_bytes: int = 64 * 1024
    memory_bytes: int = 1024 * MIB
    workspace_bytes: int = 256 * MIB
    scratch_bytes: int = 128 * MIB
    files: int = 50_000
    processes: int = 256
    cpus: int = 2  # Only Docker can limit these.
    connections: int = 64
    archive_bytes: int = 32 * MIB
    archive_files: int = 25_000  # The rest of `files` is for what a grader installs and runs.
    snapshot_bytes: int = 64 * MIB
    webhook_seconds: float = 10
    settle_seconds: float = 10
    webhooks_per_step: int = 1000

    def __post_init__(self) -> None:
        for field in fields(self):
            _check(field.name, getattr(self, field.name), is_whole=field.type is int)
        # What an agent hands in must fit in a grader's sandbox, with room for the grader's work.
        for name, most, reason in (
            ("default_seconds", self.max_seconds, "max_seconds"),
            ("archive_bytes", self.workspace_bytes // 2, "half of workspace_bytes"),
            ("archive_files", self.files // 2, "half of files"),
            ("archive_bytes", self.snapshot_bytes, "snapshot_bytes"),
            ("snapshot_bytes", _MOST_SNAPSHOT_BYTES, "512 MiB"),
        ):
            if (value := getattr(self, name)) > most:
                raise ValueError(f"{name} must be at most {reason}, which is {most}, not {value}")

    @property
    def disks(self) -> dict[str, int]:
        """The size of each folder that can be written."""
        scratch = dict.fromkeys(("/tmp", "/home/agent", "/dev/shm"), self.scratch_bytes)
        return {"/workspace": self.workspace_bytes, **scratch, "/run": MIB}


def _check(name: str, value: object, *, is_whole: bool) -> None:
    is_unfit = isinstance(value, bool) or (is_whole and isinstance(value, float))
    if is_unfit or not isinstance(value, int | float):
        raise TypeError(f"{name} must be a {'whole ' * is_whole}number, not {value!r}")
    if not 0 < value < math.inf or value < _LEAST.get(name, 0):
        least = f"at least {_LEAST[name]}" if name in _LEAST else "finite and above 0"
        raise ValueError(f"{name} must be {least}, not {value!r}")


LIMITS = Limits()
