"""Reading requirements, and choosing the releases that meet them."""

import re
from collections.abc import Iterator
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from . import store

_INCLUDE = re.compile(r"(?:-r|--requirement)[\s=]*(.+)")
_INDEX_OPTION = re.compile(r"-i\b|--(index-url|extra-index-url|trusted-host|no-index|pre)\b")


class NotPlain(Exception):
    """The real pip must do this install, or say why it cannot be done."""


def parse(text: str) -> Requirement:
    try:
        requirement = Requirement(text)
    except InvalidRequirement:
        raise NotPlain from None
    if requirement.url:
        raise NotPlain
    return requirement


def read(path: Path, within: tuple[Path, ...] = ()) -> Iterator[Requirement]:
    if path.resolve() in within:
        raise NotPlain
    try:
        text = path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError):
        raise NotPlain from None
    for line in text.replace("\\\n", " ").splitlines():
        line = re.sub(r"(^|\s)#.*", "", line).strip()
        if include := _INCLUDE.fullmatch(line):
            yield from read(path.parent / include[1], (*within, path.resolve()))
        elif line and not _INDEX_OPTION.match(line):
            yield parse(line)


def choose(requirements: list[Requirement], upgrade: bool) -> list[store.Release]:
    """One release a name: the installed one if it will do, and otherwise the newest that does."""
    installed, offered = store.installed(), store.offered()
    specifiers: dict[str, SpecifierSet] = {}
    chosen: dict[str, store.Release] = {}
    for requirement in requirements:
        name = canonicalize_name(requirement.name)
        specifier = specifiers[name] = specifiers.get(name, SpecifierSet()) & requirement.specifier
        fitting = [each for each in offered if each.name == name and each.version in specifier]
        if not fitting or (name in installed and installed[name].is_copy):
            raise NotPlain
        keep = not upgrade and name in installed and installed[name].version in specifier
        chosen[name] = installed[name] if keep else fitting[-1]
        for extra in sorted(requirement.extras):
            choose(_dependencies(chosen[name], extra), upgrade=False)
    return list(chosen.values())


def _dependencies(release: store.Release, extra: str) -> list[Requirement]:
    declared = map(Requirement, release.distribution.requires or [])
    return [each for each in declared if applies(each, extra)]


def applies(requirement: Requirement, extra: str = "") -> bool:
    return not requirement.marker or requirement.marker.evaluate({"extra": extra})
