"""The parts of the toolchain that need the network. Each is cached by its own inputs alone."""

import base64
import contextlib
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from uv import find_uv_bin

from stripe_gym.errors import SetupError
from stripe_gym.host.cache import built_once
from stripe_gym.sandbox import offered

WHEELS, TARBALLS = "wheels", "npm-tarballs"  # What the real pip and npm install from.

_REAL_PIP = "python/real-pip"
_RELEASE = re.compile(r"(@[\w~-][\w.~-]*/)?[\w~-][\w.~-]*/\w[\w.+-]*")  # It becomes a path.
_FETCH_CONDA = Path(__file__).with_name("fetch_conda.py")


def python_packages() -> Path:
    """Holds `python/packages`, the other offered releases in `pip/NAME/VERSION`, and `wheels`."""
    pins = offered.pins()
    inputs = (sys.version, offered.preinstalled(), pins["pip"], pins["real_pip"])
    return cached("python-packages", inputs, _fetch_python_packages)


def node() -> Path:
    """Holds `bin/node`, its libraries and npm."""
    if own := os.environ.get("STRIPE_GYM_NODE"):
        prefix = Path(own).resolve().parents[1]
        return cached("own-node", prefix, lambda folder: _copy_node(prefix, folder))
    pins = offered.pins()
    inputs = (pins["node"], pins["published_before"], _FETCH_CONDA.read_text())
    return cached("node", inputs, _fetch_node)


def node_packages() -> Path:
    """Holds each offered release with its dependencies in `npm/NAME/VERSION`, and `TARBALLS`."""
    pins = offered.pins()
    return cached("node-packages", (pins["npm"], pins["published_before"]), _fetch_node_packages)


def run(*command: str | Path, environment: Mapping[str, str] | None = None) -> str:
    done = subprocess.run(command, capture_output=True, text=True, env=environment)
    if done.returncode:
        raise SetupError(f"Building the sandbox toolchain failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def cached(name: str, inputs: object, build: Callable[[Path], None]) -> Path:
    digest = hashlib.sha256(repr(inputs).encode() + Path(__file__).read_bytes())
    return built_once(f"{name}-{digest.hexdigest()[:16]}", build)


@contextlib.contextmanager
def from_conda(pins: Sequence[str], place: str, scratch_in: Path) -> Iterator[Path]:
    """A prefix that lasts for the block. Its files take `place` for their own path."""
    with tempfile.TemporaryDirectory(dir=scratch_in) as scratch:
        run(
            *(find_uv_bin(), "run", "--python", sys.executable, "--script", _FETCH_CONDA),
            *(scratch, place, offered.published_before(), *pins),
        )
        yield Path(scratch, "prefix").resolve()


def fetch_wheels(pins: Iterable[str], opt: Path, python_version: str, folder: Path) -> None:
    """By the pip under `opt`, since uv keeps no wheel, and from the index that uv would use."""
    with tempfile.TemporaryDirectory() as scratch:
        nothing, index = Path(scratch, "nothing.in"), Path(scratch, "index.txt")
        nothing.touch()
        run(
            *(find_uv_bin(), "pip", "compile", nothing, "--python", sys.executable, "-o", index),
            *("--emit-index-url", "--emit-find-links", "--no-header"),
        )
        # uv uses an index on plain HTTP, and pip must be told to.
        plain = re.findall(r" http://(?:[^/\s]*@)?([^/\s]+)", index.read_text())
        run(
            *(sys.executable, "-I", opt / _REAL_PIP / "pip/__pip-runner__.py", "download"),
            *("--isolated", "--quiet", "--no-cache-dir", "--disable-pip-version-check"),
            *("--no-deps", "--only-binary", ":all:", "--python-version", python_version),
            *(f"--trusted-host={host}" for host in plain),
            *("--dest", folder / WHEELS, "--requirement", index),
            *pins,
        )


def keep_tarballs(npm_cache: Path, folder: Path) -> None:
    """Moves each out as `NAME/VERSION.tgz`, beside the manifest that a registry would give."""
    for file in npm_cache.glob("_cacache/content-v2/*/*/*/*"):
        if not tarfile.is_tarfile(file):
            continue
        with tarfile.open(file) as archive:
            member = next(m for m in archive if m.name.partition("/")[2] == "package.json")
            manifest = json.load(archive.extractfile(member))  # type: ignore[arg-type]
        release = f"{manifest['name']}/{manifest['version']}"
        if not _RELEASE.fullmatch(release):
            raise SetupError(f"An npm package calls itself {release!r}.")
        digest = base64.b64encode(hashlib.sha512(tarball := file.read_bytes()).digest()).decode()
        shasum = hashlib.sha1(tarball, usedforsecurity=False).hexdigest()
        manifest["dist"] = {"integrity": f"sha512-{digest}", "shasum": shasum}
        (folder / TARBALLS / manifest["name"]).mkdir(parents=True, exist_ok=True)
        (folder / TARBALLS / f"{release}.json").write_text(json.dumps(manifest))
        file.rename(folder / TARBALLS / f"{release}.tgz")


def link_tree(
    source: Path, target: Path, ignore: Callable[[str, list[str]], Iterable[str]] | None = None
) -> None:
    """A copy that shares its files with the original where it can."""
    shutil.copytree(
        source, target, symlinks=True, ignore=ignore, copy_function=_link, dirs_exist_ok=True
    )


def _link(source: str, destination: str) -> None:
    try:
        os.link(source, destination)
    except OSError:  # Not every file system has hard links.
        shutil.copy2(source, destination)


def _fetch_python_packages(folder: Path) -> None:
    def install(target: Path, *wanted: str | Path) -> None:
        run(
            *(find_uv_bin(), "pip", "install", "--python", sys.executable, "--link-mode", "copy"),
            *("--only-binary", ":all:", "--target", target, *wanted),
        )
        # These scripts name the host's interpreter.
        shutil.rmtree(target / "bin", ignore_errors=True)
        (target / ".lock").unlink(missing_ok=True)

    def fetch_and_install(target: Path, *pins: str) -> None:
        fetch_wheels(pins, folder, sysconfig.get_python_version(), folder)
        install(target, "--no-deps", "--no-index", "--find-links", folder / WHEELS, *pins)

    install(folder / _REAL_PIP, f"pip=={offered.pins()['real_pip']}")
    fetch_and_install(folder / "python/packages", *map("==".join, offered.preinstalled().items()))
    for name, versions in offered.pins()["pip"].items():
        for version in set(versions) - {offered.preinstalled().get(name)}:
            fetch_and_install(folder / "pip" / name / version, f"{name}=={version}")
    run(
        *(sys.executable, "-m", "compileall", "-q", "-j0", "--invalidation-mode=unchecked-hash"),
        *("-s", folder, "-p", "/opt", folder),
    )


def _fetch_node(folder: Path) -> None:
    with from_conda([f"nodejs =={offered.pins()['node']}"], "/opt/node", folder) as prefix:
        _copy_node(prefix, folder)


def _copy_node(prefix: Path, folder: Path) -> None:
    shutil.copytree(prefix / "lib/node_modules/npm", folder / "lib/node_modules/npm", symlinks=True)
    (folder / "bin").mkdir()
    shutil.copy(prefix / "bin/node", folder / "bin")
    listing = run("ldd", prefix / "bin/node", environment={})
    for library in map(Path, re.findall(r"=> (/.+) \(0x", listing)):
        if library.resolve().parent == prefix / "lib":
            shutil.copy(library, folder / "lib")


def _fetch_node_packages(folder: Path) -> None:
    pins = offered.pins()
    npm = (node() / "bin/node", node() / "lib/node_modules/npm/bin/npm-cli.js")
    with tempfile.TemporaryDirectory(dir=folder) as cache:
        for name, versions in pins["npm"].items():
            for version in versions:
                release = folder / "npm" / name / version
                release.mkdir(parents=True)
                run(
                    *(*npm, "install", f"{name}@{version}", "--prefix", release, "--cache", cache),
                    *("--before", pins["published_before"].isoformat(), "--ignore-scripts"),
                    *("--no-save", "--no-audit", "--no-fund", "--no-update-notifier"),
                    "--legacy-peer-deps",
                )
                # It records the address of the builder's registry.
                (release / "node_modules/.package-lock.json").unlink(missing_ok=True)
                _link_peers(folder / "npm", release / "node_modules", name)
        keep_tarballs(Path(cache), folder)


def _link_peers(store: Path, modules: Path, name: str) -> None:
    """React breaks when a page holds two copies of it, so every package shares the offered one."""
    peers = json.loads((modules / name / "package.json").read_bytes()).get("peerDependencies", {})
    for peer in peers.keys() & offered.pins()["npm"].keys():
        target = store / peer / offered.versions("npm", peer)[-1] / "node_modules" / peer
        link = modules / peer
        link.parent.mkdir(exist_ok=True)
        link.symlink_to(os.path.relpath(target, link.parent))
