"""The file that says how to install and start one coding agent."""

import hashlib
import os
import re
import shutil
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from stripe_gym.baselines.apis import PROVIDERS
from stripe_gym.errors import SetupError
from stripe_gym.host.cache import built_once
from stripe_gym.sandbox import Packages, declared, toolchain

APIS = {name: provider for provider, apis in PROVIDERS.items() for name in apis}

_SHIPPED = Path(__file__).with_name("definitions")
_MAX_BYTES = 64 * 1024
_KEYS: dict[str, type] = {
    **dict.fromkeys(("apis", "npm", "pip", "headers"), list),
    **dict.fromkeys(("script", "executable", "caution"), str),
    "mcp": bool,
}
_PROXYS_HEADERS = re.compile("host|cookie|connection|.*(authorization|key|encoding)|content-.*")


@dataclass(frozen=True)
class Definition:
    name: str
    digest: str  # Of all that decides what runs.
    apis: tuple[str, ...]
    script: str
    mcp: bool
    packages: Packages
    executable: Path | None  # For a program that no registry has.
    headers: tuple[str, ...]
    caution: str

    def install(self) -> Path:
        """Its folder in the cache. Nothing of the program runs outside a sandbox."""
        if not self.executable:
            return declared.folder_for(self.packages, toolchain.root_file_system())
        try:
            return built_once(f"agent-{self.digest}", self._copy_executable)
        except OSError as error:
            raise SetupError(f"{self.executable} could not be copied: {error}") from error

    def _copy_executable(self, folder: Path) -> None:
        assert self.executable
        copy = folder / "program"
        shutil.copy(self.executable, copy)
        for path in (folder, copy):
            path.chmod(0o755)


def shipped() -> list[str]:
    return sorted(path.stem for path in _SHIPPED.glob("*.toml"))


def load(name: str | os.PathLike[str]) -> Definition:
    """`name` is that of a shipped definition, or the path of a file that ends in `.toml`."""
    name = os.fspath(name)
    if name not in shipped() and not name.endswith(".toml"):
        raise ValueError(
            f"There is no coding agent {name!r}. Name one of {', '.join(shipped())}, "
            "or a definition file that ends in .toml."
        )
    path = _SHIPPED / f"{name}.toml" if name in shipped() else Path(name).expanduser()
    try:
        with path.open("rb") as file:
            if len(content := file.read(_MAX_BYTES + 1)) > _MAX_BYTES:
                raise ValueError(f"it is larger than {_MAX_BYTES >> 10} KiB")
        return _checked(path, tomllib.loads(content.decode()))
    except (OSError, ValueError) as error:
        raise ValueError(f"{path} is not a coding agent's definition: {error}") from None


def _checked(path: Path, given: dict[str, Any]) -> Definition:
    for key, value in given.items():
        if key not in _KEYS:
            raise ValueError(f"unknown key {key!r}; the keys are {', '.join(_KEYS)}")
        items = value if isinstance(value, list) else ()
        if not isinstance(value, _KEYS[key]) or not all(isinstance(each, str) for each in items):
            kind = {list: "a list of strings", str: "a string", bool: "true or false"}[_KEYS[key]]
            raise ValueError(f"{key} must be {kind}")
    if not given.get("script", "").strip():
        raise ValueError("it has no script")
    if not given.get("apis") or not set(given["apis"]) <= set(APIS):
        raise ValueError(f"apis must list some of {', '.join(APIS)}")
    headers = tuple(header.lower() for header in given.get("headers", ()))
    if taken := list(filter(_PROXYS_HEADERS.fullmatch, headers)):
        raise ValueError(f"headers cannot name {taken[0]}: the proxy decides that one")
    packages = Packages(tuple(given.get("pip", ())), tuple(given.get("npm", ())))
    digest, executable = hashlib.sha256(repr(sorted(given.items())).encode()), None
    if "executable" in given:
        if packages:
            raise ValueError("it takes an executable or packages, and not both")
        executable = _found(given["executable"], path.parent)
        with executable.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return Definition(
        name=path.stem,
        digest=digest.hexdigest()[:16],
        apis=tuple(given["apis"]),
        script=given["script"],
        mcp=given.get("mcp", False),
        packages=packages,
        executable=executable,
        headers=headers,
        caution=given.get("caution", ""),
    )


def _found(executable: str, beside: Path) -> Path:
    wanted = beside.resolve() / Path(executable).expanduser() if "/" in executable else executable
    if not (found := shutil.which(wanted)):
        raise SetupError(f"The agent's program, {wanted}, is not installed on this machine.")
    return Path(found).resolve()
