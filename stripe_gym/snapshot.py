"""An episode's state with nothing running: all that a grader sees, or a fork starts from."""

import io
import json
import tarfile
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import PurePosixPath
from typing import Any

from stripe_gym.instance import Instance
from stripe_gym.simulator import Account
from stripe_gym.simulator.calls import LoggedRequest
from stripe_gym.simulator.json_text import decode
from stripe_gym.simulator.store import Json
from stripe_gym.text import as_bytes

FORMAT_VERSION = 1
SIMULATOR, STRIPE = BACKENDS = ("simulator", "stripe")
MAX_BYTES = 2**31  # Unpacked. It is far more than the limits of a sandbox and an account allow.
_PRODUCTION = "production/"
_STAGING = {"is_holding": bool, "held": [str], "let_through": [int], "waited": int}


@dataclass(frozen=True)
class Link:
    """A symbolic link in the workspace. It is never followed on the host."""

    target: str


@dataclass(frozen=True)
class Midway:
    """What an episode needs to go on, and a grader does not."""

    disks: bytes = field(repr=False)  # A tar archive of every folder that can be written.
    private_accounts: Sequence[str] = field(repr=False)
    pages_served: Sequence[str]
    milestones: Mapping[str, bool]
    tested_code: str | None
    app_activity: Json = field(default_factory=dict, repr=False)  # `AppActivity.to_json()`.
    modes: Sequence[tuple[str, int]] = field(default=(), repr=False)  # Set after `disks` unpack.
    refs_given: int = 0  # How many refs the browser has handed out.
    output: int = 0  # The characters that the terminal and the browser have shown.
    staging: Json = field(default_factory=dict, repr=False)  # `Staging.to_json()`.


@dataclass(frozen=True)
class Snapshot:
    instance: Instance
    account: str = field(repr=False)  # `Account.to_json()`.
    workspace: bytes = field(repr=False)  # A tar archive.
    steps: int
    midway: Midway | None = None  # None once the episode has ended.
    production: Mapping[str, bytes] = field(default_factory=dict, repr=False)  # If a task has one.
    backend: str = SIMULATOR  # Which of the two the account's objects are from.

    def files(self) -> dict[PurePosixPath, bytes | Link]:
        """The workspace's files and links, read in memory: none is unpacked on the host."""
        with tarfile.open(fileobj=io.BytesIO(self.workspace)) as archive:
            return {
                PurePosixPath(member.name): (
                    content.read()
                    if member.isfile() and (content := archive.extractfile(member))
                    else Link(member.linkname)
                )
                for member in archive
                if not member.isdir()
            }

    def to_bytes(self) -> bytes:
        """A zip archive of `state.json`, `account.json` and `workspace.tar`.

        From the middle of an episode, it also has `midway.json` and `disks.tar`. A task's live
        system is under `production/`.
        """
        state = {"format": FORMAT_VERSION, "instance": asdict(self.instance), "steps": self.steps}
        state |= {} if self.backend == SIMULATOR else {"backend": self.backend}
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("state.json", json.dumps(state))
            archive.writestr("account.json", self.account)
            archive.writestr("workspace.tar", self.workspace)
            for name, part in self.production.items():
                archive.writestr(_PRODUCTION + name, part)
            if self.midway:
                midway = asdict(self.midway)
                archive.writestr("disks.tar", midway.pop("disks"))
                archive.writestr("midway.json", json.dumps(midway))
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, stored: bytes) -> "Snapshot":
        """Raises `ValueError` for anything but a whole snapshot."""
        with _refusing_damage():
            parts = _unzipped(stored)
            state = json.loads(parts["state.json"])
            _need("format", state["format"], int)
            if state["format"] != FORMAT_VERSION:
                raise ValueError(f"State format {state['format']!r} needs a newer stripe_gym.")
            midway = None
            if parts.keys() & {"midway.json", "disks.tar"}:
                midway = Midway(parts["disks.tar"], **json.loads(parts["midway.json"]))
            instance, account = Instance(**state["instance"]), parts["account.json"].decode()
            live = {n.removeprefix(_PRODUCTION): parts[n] for n in parts if _is_live(n)}
            workspace, backend = parts["workspace.tar"], state.get("backend", SIMULATOR)
            snapshot = cls(instance, account, workspace, state["steps"], midway, live, backend)
            _check(snapshot)
        return snapshot


def snapshot_for(env_id: str, given: object, options: Mapping[str, object]) -> Snapshot | None:
    """The `snapshot` option of a reset, once it is known to fit the env and the other options."""
    if given is None:
        return None
    if isinstance(given, bytes):
        snapshot = Snapshot.from_bytes(given)
    elif isinstance(given, Snapshot):
        with _refusing_damage():
            _check(snapshot := given)
    else:
        raise ValueError(f"snapshot must be a Snapshot or its bytes, not a {type(given).__name__}")
    has = {**snapshot.instance.settings, **vars(snapshot.instance)}
    for name, wanted in {"env_id": env_id, **options}.items():
        if (found := has.get(name)) != wanted:
            raise ValueError(f"The snapshot's {name} is {found!r}, not {wanted!r}.")
    return snapshot


def pack(files: Mapping[str, str | bytes]) -> bytes:
    """Files as a workspace archive."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, given in files.items():
            if not isinstance(given, str | bytes):
                raise TypeError(f"The file {name} must be str or bytes, not {type(given).__name__}")
            member = tarfile.TarInfo(name)
            member.size = len(content := as_bytes(given))
            archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


@contextmanager
def _refusing_damage() -> Iterator[None]:
    """zipfile, its codecs, tarfile and json raise a dozen kinds of error between them."""
    try:
        yield
    except Exception as error:
        reason = f"It lacks {error}." if isinstance(error, KeyError) else str(error) or repr(error)
        raise ValueError(f"This is not a whole snapshot. {reason}") from error


def _is_live(name: str) -> bool:
    return name.startswith(_PRODUCTION)


def _unzipped(stored: bytes) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(stored)) as archive:
        members, ending = archive.infolist(), stored.rindex(b"PK\5\6")
        # No checksum covers the directory, and one wrong length there hides the files after it.
        if len(members) != int.from_bytes(stored[ending + 10 : ending + 12], "little"):
            raise ValueError("Its directory is damaged.")
        if sum(member.file_size for member in members) > MAX_BYTES:
            raise ValueError(f"It unpacks to more than {MAX_BYTES // 2**30} GiB.")
        return {member.filename: archive.read(member) for member in members}


def _check(snapshot: Snapshot) -> None:
    """Tries each part now, since a bad one would pass for a fault of the env's later."""
    instance = snapshot.instance
    _need("env_id", instance.env_id, str)
    _need("settings", instance.settings, {str: int | str})
    for name, count in (("seed", instance.seed), ("steps", snapshot.steps)):
        if not _fits(count, int) or not 0 <= count < 2**63:
            raise ValueError(f"Its {name} is not a whole number.")
    if snapshot.backend not in BACKENDS:
        raise ValueError(f"Its backend {snapshot.backend!r} is unknown.")
    _check_account(snapshot.account)
    _check_archive(snapshot.workspace)
    _need("production", snapshot.production, {str: bytes})
    for name, part in snapshot.production.items():
        if name.endswith(".tar"):
            _check_archive(part)
    if (midway := snapshot.midway) is None:
        return
    _check_archive(midway.disks)
    _need("private_accounts", midway.private_accounts, [str])
    for account in midway.private_accounts:
        _check_account(account)
    _need("pages_served", midway.pages_served, [str])
    _need("milestones", midway.milestones, {str: bool})
    _need("tested_code", midway.tested_code, str | None)
    _need("refs_given", midway.refs_given, int)
    _need("modes", midway.modes, [(str, int)])
    if not _fits(midway.output, int) or midway.output < 0:
        raise ValueError("Its output is not a whole number.")
    _need("staging", midway.staging, dict)
    for name, shape in _STAGING.items():
        if name in midway.staging:
            _need(name, midway.staging[name], shape)
    activity = midway.app_activity
    _need("app_activity", activity, dict)
    for name in ("by_line", "by_pattern"):
        _need(name, activity.get(name, {}), {str: int})
    _need("created", activity.get("created", {}), {str: [(str | None, str)]})
    _need("calls", activity.get("calls", []), [list])
    for call in activity.get("calls", []):
        LoggedRequest(*call)


def _check_account(saved: str) -> None:
    loaded, state = Account.from_json(saved), decode(saved)
    blank = decode(Account("", 0, loaded.profile).to_json())
    for name in state.keys() & blank.keys():
        if blank[name] is not None:
            _need(f"account's {name}", state[name], type(blank[name]))
    _need("account's draws", state["draws"], {str: int})
    _need("account's objects", state["objects"], {str: {str: (str, str, int, bool)}})


def _check_archive(packed: bytes) -> None:
    with tarfile.open(fileobj=io.BytesIO(packed), mode="r:") as archive:
        archive.getmembers()
        # tarfile takes a damaged or missing header for the end.
        if not packed.startswith(bytes(tarfile.BLOCKSIZE), archive.offset):
            raise ValueError("An archive of its files is cut short.")


def _need(name: str, value: object, shape: Any) -> None:
    if not _fits(value, shape):
        raise ValueError(f"There is a value of the wrong type in its {name}.")


def _fits(value: Any, shape: Any) -> bool:
    """A shape is a type, `[each]`, `(first, second, ...)` or `{str: each}`."""
    if isinstance(shape, dict):
        return isinstance(value, Mapping) and _fits(list(value.values()), [shape[str]])
    if isinstance(shape, list):
        return isinstance(value, list | tuple) and all(_fits(each, shape[0]) for each in value)
    if isinstance(shape, tuple):
        is_row = isinstance(value, list | tuple) and len(value) == len(shape)
        return is_row and all(map(_fits, value, shape))
    return isinstance(value, shape) and not (shape is int and isinstance(value, bool))
