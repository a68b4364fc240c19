"""Building an image from a Dockerfile of ours, once for each engine and each set of inputs."""

import functools
import hashlib
import io
import os
import tarfile
from collections import deque
from pathlib import Path

from docker.errors import DockerException, ImageNotFound
from filelock import FileLock
from rich.console import Console

from stripe_gym.errors import SetupError
from stripe_gym.host.cache import built_once, cache_dir, lock_dir
from stripe_gym.sandbox.docker import engine

DEFAULT_BASE = "debian:12-slim"

_PACKAGE = Path(__file__).parents[2]
_SAVED = "image.tar"
_LINES_SHOWN = 30


def base() -> str:
    return os.environ.get("STRIPE_GYM_DOCKER_BASE") or DEFAULT_BASE


def built(name: str, dockerfile: Path, sources: tuple[Path, ...], **arguments: str) -> str:
    """The image's tag. The build sees `sources`, which are this package's, under `stripe_gym/`."""
    return _built(engine.client(), base(), name, dockerfile, sources, **arguments)


@functools.cache
def _built(
    api: object, base: str, name: str, dockerfile: Path, sources: tuple[Path, ...], **arguments: str
) -> str:
    context = _context(dockerfile, sources)
    digest = hashlib.sha256(repr((base, arguments)).encode() + context)
    tag = f"stripe-gym-{name}:{digest.hexdigest()[:16]}"
    with FileLock(lock_dir() / f"image-{name}.lock"):
        try:
            engine.client().inspect_image(tag)  # type: ignore[no-untyped-call]
        except ImageNotFound:
            if (saved := cache_dir() / _folder(tag) / _SAVED).is_file():
                _load(saved)
            else:
                Console(stderr=True, highlight=False).print(f"Building {tag} on {base}, once")
                _build(tag, base, context, arguments)
    return tag


def save(tag: str) -> None:
    """Puts the image in the cache, from where an engine that lacks it gets it with no network."""

    def write(folder: Path) -> None:
        with (folder / _SAVED).open("wb") as archive:
            archive.writelines(engine.client().get_image(tag))

    built_once(_folder(tag), write)


def _folder(tag: str) -> str:
    return tag.replace("stripe-gym", "image").replace(":", "-")


def _load(saved: Path) -> None:
    with saved.open("rb") as archive:
        for message in engine.client().load_image(archive):  # type: ignore[no-untyped-call]
            if "error" in message:
                raise SetupError(f"Docker did not load {saved}: {message['error']}")


def _context(dockerfile: Path, sources: tuple[Path, ...]) -> bytes:
    files = {str(path.relative_to(_PACKAGE.parent)): path.read_bytes() for path in sources}
    # The real ones import what a build has no need of.
    files |= {f"stripe_gym/{package}__init__.py": b"" for package in ("", "sandbox/", "browser/")}
    files["Dockerfile"] = dockerfile.read_bytes()
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, content in sorted(files.items()):
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


def _build(tag: str, base: str, context: bytes, arguments: dict[str, str]) -> None:
    channel = os.environ.get("STRIPE_GYM_CONDA_CHANNEL", "")
    output: deque[str] = deque(maxlen=_LINES_SHOWN)
    try:
        for message in engine.client().build(
            fileobj=io.BytesIO(context),
            custom_context=True,
            tag=tag,
            buildargs={"BASE": base, "STRIPE_GYM_CONDA_CHANNEL": channel, **arguments},
            network_mode="host",  # An engine that runs only sandboxes needs no bridge.
            rm=True,
            forcerm=True,
            decode=True,
        ):
            if "error" in message:
                raise DockerException(message["error"])
            output.append(message.get("stream", ""))
    except (DockerException, OSError) as error:
        raise SetupError(
            f"{''.join(output)}Docker did not build {tag}: {error}\n"
            f"STRIPE_GYM_DOCKER_BASE names another Debian 12 image in place of {base}."
        ) from error
