"""The parts of the toolchain that need the network. Each is cached by its own inputs alone."""

import contextlib
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from uv import find_uv_bin

from stripe_gym.errors import SetupError
from stripe_gym.host.cache import built_once
from stripe_gym.sandbox import offered

_FETCH_CONDA = Path(__file__).with_name("fetch_conda.py")


def python_packages() -> Path:
    """Holds `python/packages`, and the other offered releases in `pip/NAME/VERSION`."""
    inputs = (sys.version, offered.preinstalled(), offered.pins()["pip"])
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
    """Holds each offered release with its dependencies, in `NAME/VERSION/node_modules`."""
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

    install(folder / "python/packages", "--requirements", offered.REQUIREMENTS)
    for name, versions in offered.pins()["pip"].items():
        for version in set(versions) - {offered.preinstalled().get(name)}:
            install(folder / "pip" / name / version, "--no-deps", f"{name}=={version}")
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
                release = folder / name / version
                release.mkdir(parents=True)
                run(
                    *(*npm, "install", f"{name}@{version}", "--prefix", release, "--cache", cache),
                    *("--before", pins["published_before"].isoformat(), "--ignore-scripts"),
                    *("--no-save", "--no-audit", "--no-fund", "--no-update-notifier"),
                    "--legacy-peer-deps",
                )
                # It records the address of the builder's registry.
                (release / "node_modules/.package-lock.json").unlink(missing_ok=True)
                _link_peers(folder, release / "node_modules", name)


def _link_peers(store: Path, modules: Path, name: str) -> None:
    """React breaks when a page holds two copies of it, so every package shares the offered one."""
    peers = json.loads((modules / name / "package.json").read_bytes()).get("peerDependencies", {})
    for peer in peers.keys() & offered.pins()["npm"].keys():
        target = store / peer / offered.versions("npm", peer)[-1] / "node_modules" / peer
        link = modules / peer
        link.parent.mkdir(exist_ok=True)
        link.symlink_to(os.path.relpath(target, link.parent))
