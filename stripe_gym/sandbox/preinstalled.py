"""Putting Node, the offered packages and their installers into the sandbox's root."""

import shutil
from pathlib import Path

from stripe_gym.sandbox import downloads

_HERE = Path(__file__).parent
_INSTALLERS = _HERE / "installers"
_NPM = "/opt/node/lib/node_modules/npm"
_PYTHON_COMMANDS = {"pip": "pip", "pip3": "pip", "flask": "flask", "pytest": "pytest"}


def sources() -> list[Path]:
    """The files that decide what this module adds."""
    names = ("preinstalled.py", "downloads.py", "fetch_conda.py", "offered.py", "offered.toml")
    installers = [*_INSTALLERS.glob("**/*.py"), *_INSTALLERS.glob("npm/*")]
    return [*(_HERE / name for name in names), *installers]


def add_installers(root: Path, standard_library: Path) -> None:
    # In the standard library, a virtual environment finds them too.
    caches = shutil.ignore_patterns("__pycache__")
    shutil.copytree(_INSTALLERS / "pip", standard_library / "pip", ignore=caches)
    shutil.copy(_INSTALLERS / "ensurepip.py", standard_library)
    # One that /usr/bin/python made looks for the standard library under /usr.
    alias = root / "usr" / standard_library.relative_to(root / "opt/python")
    alias.parent.mkdir(exist_ok=True)
    alias.symlink_to("/" / standard_library.relative_to(root))
    shutil.copytree(_INSTALLERS / "npm", root / "opt/offline-npm")
    scripts = {name: f"python3 -P -m {module}" for name, module in _PYTHON_COMMANDS.items()}
    scripts |= {"npx": f"node {_NPM}/bin/npx-cli.js"}
    for name, command in scripts.items():
        script = root / "usr/bin" / name
        script.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        script.chmod(0o755)
    (root / "opt/offline-npm/npm").chmod(0o755)
    (root / "usr/bin/npm").symlink_to("/opt/offline-npm/npm")
    (root / "usr/bin/node").symlink_to("/opt/node/bin/node")


def add_downloads(root: Path) -> list[Path]:
    """Returns the binaries among them, which need libraries of the host's."""
    downloads.link_tree(downloads.python_packages(), root / "opt")
    downloads.link_tree(downloads.node(), root / "opt/node")
    downloads.link_tree(downloads.node_packages(), root / "opt")
    return [root / "opt/node/bin/node", *root.glob("opt/python/packages/**/*.so")]
