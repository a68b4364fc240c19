"""Chooses between linking, which is quick, and the real pip."""

import contextlib
import os
import subprocess
import sys
from argparse import ArgumentError, ArgumentParser
from pathlib import Path

from packaging.utils import canonicalize_name

from . import requirements, store
from .requirements import NotPlain

_REAL = "/opt/python/real-pip/pip/__pip-runner__.py"
_WHEELS = ("/opt/wheels", "/opt/packages/wheels")
_SETTINGS = {
    "PIP_NO_INDEX": "1",
    "PIP_FIND_LINKS": " ".join(each for each in _WHEELS if Path(each).is_dir()),
    "PIP_NO_CACHE_DIR": "1",
    "PIP_NO_INPUT": "1",
    "PIP_YES": "1",
    "PIP_DISABLE_PIP_VERSION_CHECK": "1",
    "PIP_BREAK_SYSTEM_PACKAGES": "1",  # Debian's Python refuses any install without it.
    "PYTHONHASHSEED": "0",  # Some of its messages list a set.
}
_WITHOUT_EFFECT = """
    --break-system-packages --disable-pip-version-check --no-cache-dir --no-color --no-deps
    --no-index --no-input --pre --prefer-binary --user --verbose -v
""".split()  # noqa: SIM905


def link(arguments: list[str]) -> None:
    """Raises `NotPlain` before it has changed anything."""
    parser = ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    parser.add_argument("-q", "--quiet", action="count")
    parser.add_argument("-U", "--upgrade", action="store_true")
    parser.add_argument("-r", "--requirement", action="append", type=Path, default=[])
    parser.add_argument(*_WITHOUT_EFFECT, action="store_true")
    try:
        options, rest = parser.parse_known_args(arguments)
    except ArgumentError:
        raise NotPlain from None
    wanted = [requirements.parse(each) for each in rest]  # No other option passes for one.
    wanted += [each for path in options.requirement for each in requirements.read(path)]
    if not wanted:
        raise NotPlain
    # Upgrading pip first is a common habit.
    lines = ["Requirement already satisfied: pip"] * any(each.name == "pip" for each in wanted)
    wanted = [each for each in wanted if each.name != "pip" and requirements.applies(each)]
    before, changed = store.installed(), []
    for release in requirements.choose(wanted, options.upgrade):
        if (old := before.get(release.name)) and old.version == release.version:
            lines.append(f"Requirement already satisfied: {release.name} ({release.version})")
        else:
            store.install(release)
            changed.append(str(release))
    if changed:
        lines.append(f"Successfully installed {' '.join(sorted(changed))}")
    if lines and not options.quiet:
        print("\n".join(lines))


def run_real(arguments: list[str]) -> int:
    installs = "install" in arguments
    is_elsewhere = any(each == "-t" or each.startswith("--target") for each in arguments)
    if "uninstall" in arguments or (installs and not is_elsewhere):
        store.copy_links()
    command = [sys.executable, "-P", _REAL, *arguments]
    if (status := subprocess.call(command, env=_SETTINGS | os.environ)) == 1 and installs:
        versions: dict[str, list[str]] = {}
        for release in store.offered():
            versions.setdefault(release.name, []).append(str(release.version))
        listing = "; ".join(f"{name} {', '.join(each)}" for name, each in versions.items())
        print(f"This machine is offline. Available: {listing}", file=sys.stderr)
    return status


def uninstall(arguments: list[str]) -> int:
    """The real pip would try to delete a preinstalled package, and crash."""
    installed, rest = store.installed(), []
    for word in arguments:
        release = installed.get(canonicalize_name(word))
        if release and release.info.parent in store.SYSTEM:
            print(f"Not uninstalling {release.name} at {release.info.parent}, outside environment")
        else:
            rest.append(word)
    is_done = rest != arguments and all(each.startswith("-") for each in rest)
    sys.stdout.flush()
    return 0 if is_done else run_real(["uninstall", *rest])


def main(arguments: list[str]) -> int:
    if arguments[:1] == ["uninstall"]:
        return uninstall(arguments[1:])
    if arguments[:1] == ["install"]:
        with contextlib.suppress(NotPlain):
            link(arguments[1:])
            return 0
    return run_real(arguments)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except OSError as error:
        sys.exit(f"ERROR: {error}")
