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


class Refusal(Exception):
    """What to print after `ERROR:`."""


def parse(text: str) -> Requirement:
    try:
        requirement = Requirement(text)
    except InvalidRequirement:
        raise Refusal(f"Invalid requirement: {text!r}\n{availability()}") from None
    if requirement.url:
        raise Refusal(f"Cannot download {requirement.url}\n{availability()}")
    return requirement


def read(path: Path, within: tuple[Path, ...] = ()) -> Iterator[Requirement]:
    if path.resolve() in within:
        raise Refusal(f"{path} recursively references itself")
    try:
        text = path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise Refusal(f"Could not open requirements file: {error}") from None
    for line in text.replace("\\\n", " ").splitlines():
        line = re.sub(r"(^|\s)#.*|\s--hash[= ]\S+", "", line).strip()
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
        releases = [each for each in offered if each.name == name]
        fitting = [each for each in releases if each.version in specifier]
        if not fitting:
            versions = ", ".join(str(each.version) for each in releases) or "none"
            raise Refusal(
                f"Could not find a version that satisfies the requirement {name}{specifier} "
                f"(from versions: {versions})\n{availability()}"
            )
        keep = not upgrade and name in installed and installed[name].version in specifier
        chosen[name] = installed[name] if keep else fitting[-1]
        for extra in sorted(requirement.extras):
            choose(dependencies(chosen[name], extra), upgrade=False)
    return list(chosen.values())


def dependencies(release: store.Release, extra: str = "") -> list[Requirement]:
    declared = map(Requirement, release.distribution.requires or [])
    return [each for each in declared if applies(each, extra)]


def applies(requirement: Requirement, extra: str = "") -> bool:
    return not requirement.marker or requirement.marker.evaluate({"extra": extra})


def availability() -> str:
    versions: dict[str, list[str]] = {}
    for release in store.offered():
        versions.setdefault(release.name, []).append(str(release.version))
    listing = "; ".join(f"{name} {', '.join(each)}" for name, each in versions.items())
    return f"This machine is offline. Available: {listing}"
