"""Declared Maven artifacts: a JDK in `java/`, and Maven with its repository in `maven/`.

The only code that runs here is the pinned JDK's, and that of Maven and its own plugins.
"""

import shutil
from collections.abc import Sequence
from pathlib import Path

from stripe_gym.sandbox import downloads
from stripe_gym.sandbox.declared.java import repository, tools
from stripe_gym.sandbox.declared.places import MOUNT

COMMANDS = (f"{MOUNT}/java/bin",)
VARIABLES = {"JAVA_HOME": f"{MOUNT}/java"}
SOURCES = tools.SOURCES


def install(pins: Sequence[str], root: Path, folder: Path) -> None:
    built = tools.built()
    downloads.link_tree(built, folder, ignore=shutil.ignore_patterns("repository"))
    # Maven rewrites some of these files, so they cannot be shared.
    shutil.copytree(built / repository.PLACE, folder / repository.PLACE)
    repository.add(pins, folder)
