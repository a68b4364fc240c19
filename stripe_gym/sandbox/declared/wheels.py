"""Declared Python packages, in `python/`: only the releases that the toolchain does not have."""

import re
import sys
import tempfile
from collections.abc import Sequence
from importlib.metadata import distributions
from pathlib import Path

from uv import find_uv_bin

from stripe_gym.sandbox import downloads, offered, toolchain
from stripe_gym.sandbox.declared.places import MOUNT
from stripe_gym.sandbox.packages import pip_name

COMMANDS = (f"{MOUNT}/python/bin",)
VARIABLES: dict[str, str] = {}
SOURCES = (Path(__file__),)

# uv's second form is for an interpreter whose path is long or has a space.
_HOSTS_PYTHON = re.compile(rb"#!.*python.*\n|#!/bin/sh\n'''exec' .*\n' '''\n")
_COMPILE = """
import compileall, py_compile, sys
mode = py_compile.PycInvalidationMode.UNCHECKED_HASH
compileall.compile_dir(sys.argv[1], ddir=sys.argv[2], quiet=2, invalidation_mode=mode)
"""  # Some wheels hold templates that end in .py, so a file that does not compile is no failure.


def python_version(root: Path) -> str:
    """The toolchain's, which may have been built on a machine with another Python."""
    return next(root.glob("opt/python/lib*/python3.*")).name.removeprefix("python")


def install(pins: Sequence[str], root: Path, folder: Path) -> None:
    target = folder / "python"
    target.mkdir()
    if lacking := _resolve(pins, root) - _as_preinstalled(pins, root):
        downloads.fetch_wheels(lacking, root / "opt", python_version(root), folder)
        _uv(
            *("install", root, "--no-deps", "--link-mode", "copy", "--target", target),
            *("--no-index", "--find-links", folder / downloads.WHEELS),
            *lacking,
        )
    (target / ".lock").unlink(missing_ok=True)
    for script in target.glob("bin/*"):
        if script.is_file() and (line := _HOSTS_PYTHON.match(text := script.read_bytes())):
            script.write_bytes(b"#!/usr/bin/env python3\n" + text[line.end() :])
    loader = next(root.glob("usr/lib/ld-*"))
    python = (loader, "--library-path", loader.parent, root / toolchain.PYTHON.lstrip("/"))
    downloads.run(*python, "-ISBc", _COMPILE, target, f"{MOUNT}/python", environment={})


def _resolve(pins: Sequence[str], root: Path) -> set[str]:
    """The preinstalled packages keep their versions, unless the pins need others."""
    with tempfile.TemporaryDirectory() as scratch:
        wanted, chosen = Path(scratch, "wanted.in"), Path(scratch, "chosen.txt")
        wanted.write_text("\n".join([*pins, *offered.preinstalled()]))
        chosen.write_bytes(offered.REQUIREMENTS.read_bytes())  # uv prefers what its output holds.
        _uv(
            *("compile", root, wanted, "--output-file", chosen, "--no-header", "--no-annotate"),
            *("--exclude-newer", offered.published_before()),
        )
        return set(re.findall(r"^\w\S*==\S+", chosen.read_text(), re.MULTILINE))


def _as_preinstalled(pins: Sequence[str], root: Path) -> set[str]:
    """Less the declared ones that have commands, which the toolchain leaves out."""
    declared = set(map(pip_name, pins))
    return {
        f"{pip_name(each.name)}=={each.version}"
        for each in distributions(path=[str(root / "opt/python/packages")])
        if not (
            pip_name(each.name) in declared and each.entry_points.select(group="console_scripts")
        )
    }


def _uv(command: str, root: Path, *arguments: str | Path) -> None:
    downloads.run(
        *(find_uv_bin(), "pip", command, "--quiet", "--only-binary", ":all:"),
        *("--python", sys.executable, "--python-version", python_version(root), *arguments),
    )
