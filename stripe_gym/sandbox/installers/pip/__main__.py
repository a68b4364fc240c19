"""The commands of the stand-in for pip."""

import json
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from packaging.utils import canonicalize_name

from . import requirements, store
from .requirements import Refusal

ABOUT = "pip (an offline stand-in, which links the packages that this machine holds)"
_WITHOUT_EFFECT = """
    --break-system-packages --disable-pip-version-check --no-cache-dir --no-color --no-deps
    --no-index --no-input --pre --prefer-binary --user --verbose -v --yes -y
""".split()  # noqa: SIM905


def install(options: Namespace) -> None:
    wanted = [requirements.parse(text) for text in options.packages]
    wanted += [each for path in options.requirement for each in requirements.read(path)]
    if not (wanted or options.requirement):
        raise Refusal("You must give at least one requirement to install")
    # Upgrading pip first is a common habit.
    if any(each.name == "pip" for each in wanted) and not options.quiet:
        print("Requirement already satisfied: pip")
    wanted = [each for each in wanted if each.name != "pip" and requirements.applies(each)]
    before = store.installed()
    lines, changed = [], []
    for release in requirements.choose(wanted, options.upgrade or options.force_reinstall):
        old = before.get(release.name)
        if old and old.version == release.version and not options.force_reinstall:
            lines.append(f"Requirement already satisfied: {release.name} ({release.version})")
            continue
        changed.append(str(release))
        if not options.dry_run and release != old:
            store.install(release)
    if changed:
        outcome = "Would install" if options.dry_run else "Successfully installed"
        lines.append(f"{outcome} {' '.join(sorted(changed))}")
    if lines and not options.quiet:
        print("\n".join(lines))


def uninstall(options: Namespace) -> None:
    for name in map(canonicalize_name, options.packages):
        release = store.installed().get(name)
        if not release:
            print(f"WARNING: Skipping {name} as it is not installed.")
        elif release.info.parent in store.SYSTEM:
            print(f"Not uninstalling {name} at {release.info.parent}, outside environment")
        else:
            store.uninstall(name)
            print(f"Successfully uninstalled {release}")


def show(options: Namespace) -> None:
    installed = store.installed()
    names = [canonicalize_name(name) for name in options.packages]
    pages = [_page(installed[name]) for name in names if name in installed]
    if missing := [name for name in names if name not in installed]:
        print(f"WARNING: Package(s) not found: {', '.join(missing)}", file=sys.stderr)
    if not pages:
        sys.exit(1)
    print("\n---\n".join(pages))


def _page(release: store.Release) -> str:
    metadata = release.distribution.metadata
    needs = sorted({each.name for each in requirements.dependencies(release)})
    return (
        f"Name: {metadata['Name']}\nVersion: {release.version}\nSummary: {metadata['Summary']}\n"
        f"Location: {release.info.parent}\nRequires: {', '.join(needs)}"
    )


def list_installed(options: Namespace) -> None:
    latest = {each.name: str(each.version) for each in store.offered()}
    rows = [[name, str(each.version)] for name, each in store.installed().items()]
    if options.outdated:
        rows = [[name, now, latest[name]] for name, now in rows if latest.get(name, now) != now]
    if options.format == "json":
        keys = ("name", "version", "latest_version")
        print(json.dumps([dict(zip(keys, row, strict=False)) for row in rows]))
    elif options.format == "freeze":
        sys.stdout.writelines(f"{name}=={version}\n" for name, version, *_ in rows)
    elif rows:
        rows.insert(0, ["Package", "Version", "Latest"][: len(rows[0])])
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        rows.insert(1, ["-" * width for width in widths])
        for row in rows:
            print(" ".join(map(str.ljust, row, widths)).rstrip())


def index(options: Namespace) -> None:
    name = canonicalize_name(options.package)
    versions = [str(each.version) for each in reversed(store.offered()) if each.name == name]
    if not versions:
        raise Refusal(f"No matching distribution found for {name}\n{requirements.availability()}")
    print(f"{name} ({versions[0]})\nAvailable versions: {', '.join(versions)}")


def _parser() -> ArgumentParser:
    parser = ArgumentParser(prog="pip", description=ABOUT)
    parser.add_argument("-V", "--version", action="version", version=ABOUT)
    commands = parser.add_subparsers(required=True)
    runs = {"install": install, "uninstall": uninstall, "show": show, "index": index}
    runs |= {"list": list_installed, "freeze": list_installed}
    parsers = {name: commands.add_parser(name) for name in runs}
    for name, command in parsers.items():
        command.set_defaults(run=runs[name])
        command.add_argument("-q", "--quiet", action="count")
    parsers["install"].add_argument("packages", nargs="*")
    parsers["install"].add_argument("-r", "--requirement", action="append", type=Path, default=[])
    parsers["install"].add_argument("-U", "--upgrade", action="store_true")
    parsers["install"].add_argument(
        "--force-reinstall", "-I", "--ignore-installed", action="store_true"
    )
    parsers["install"].add_argument("--dry-run", action="store_true")
    parsers["uninstall"].add_argument("packages", nargs="+")
    parsers["show"].add_argument("packages", nargs="+")
    parsers["index"].add_argument("what", choices=["versions"])
    parsers["index"].add_argument("package")
    parsers["list"].add_argument("-o", "--outdated", action="store_true")
    parsers["list"].add_argument("--format", choices=["columns", "freeze", "json"])
    parsers["freeze"].set_defaults(outdated=False, format="freeze")
    return parser


def main() -> None:
    parser = _parser()
    options, rest = parser.parse_known_args(
        [each for each in sys.argv[1:] if each not in _WITHOUT_EFFECT]
    )
    # argparse takes one run of packages, and pip takes them on both sides of an option.
    if rest and ("packages" not in options or any(each.startswith("-") for each in rest)):
        parser.error(f"this offline stand-in for pip does not take {' '.join(rest)}")
    options.packages = [*getattr(options, "packages", []), *rest]
    try:
        options.run(options)
    except (Refusal, OSError) as error:
        sys.exit(f"ERROR: {error}")


if __name__ == "__main__":
    main()
