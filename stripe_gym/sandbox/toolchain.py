"""The sandbox's root file system: chosen programs and a clean Python, copied into the cache.

No host folder is mounted, so nothing that is installed beside this package can be read.
"""

import functools
import hashlib
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable
from pathlib import Path

from rich.console import Console

from stripe_gym.errors import SetupError
from stripe_gym.host.cache import built_once, cache_dir
from stripe_gym.sandbox import downloads, preinstalled

PYTHON = "/opt/python/bin/python3"
FIRST_PROCESS = (PYTHON, "-IS", "-m", "_guest")
FAKETIME = "/usr/lib/libfaketime.so.1"

PROGRAMS = """
    awk base64 basename bash cat chmod cmp comm cp curl cut date dd df diff dirname du echo env
    expr false find git grep gzip head id join jq kill ln ls md5sum mkdir mkfifo mktemp mv nl nohup
    nproc od paste pgrep pkill printenv printf ps pwd readlink realpath rm rmdir sed seq setsid
    sha256sum sleep sort split sqlite3 stat tac tail tar tee test timeout touch tr true truncate
    uname uniq wc which whoami xargs yes
""".split()  # noqa: SIM905

_HERE = Path(__file__).parent
_SYSTEM_PATH = "/usr/bin:/bin:/usr/local/bin"
_MOUNT_POINTS = (
    *("dev", "proc", "tmp", "run", "workspace"),
    *("home/agent", "opt/packages", "opt/agent"),
)
# What prebuilt packages expect of any Linux, beyond what the programs need.
_USUAL_LIBRARIES = ("anl", "dl", "gcc_s", "pthread", "resolv", "rt", "stdc++", "util", "z")
_NOT_STANDARD_LIBRARY = shutil.ignore_patterns(
    *("site-packages", "dist-packages", "sitecustomize.py", "__pycache__", "config-*", "test"),
    *("ensurepip", "idlelib", "lib2to3", "tkinter", "turtledemo", "_tkinter*", "_test*"),
)


def missing_programs() -> list[str]:
    """What the host lacks to build the root. Nothing, once it is built."""
    if (cache_dir() / _folder_name()).is_dir():
        return []
    missing = [name for name in PROGRAMS if not shutil.which(name, path=_SYSTEM_PATH)]
    return missing if _faketime_library() else [*missing, "libfaketime"]


def root_file_system() -> Path:
    """Builds the root on first use. Any number of processes may ask at once."""
    return built_once(_folder_name(), _build)


@functools.cache
def sources() -> list[Path]:
    """The files of this package that a build reads."""
    shared = [_HERE.parent / "host/cache.py", _HERE.parent / "errors.py"]
    own = [Path(__file__), _HERE / "requirements.txt", *_HERE.glob("guest/*.py")]
    paths = [*shared, *own, *preinstalled.sources(), *_HERE.glob("image/**/*")]
    return sorted(path for path in paths if path.is_file())


def _faketime_library() -> Path | None:
    # With the plain build, threads that ask at once are sometimes told the real time.
    return next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"), None)


@functools.cache
def _folder_name() -> str:
    """The root holds its own Python, so it also serves a node that has another."""
    digest = hashlib.sha256(platform.machine().encode())
    for path in sources():
        digest.update(path.read_bytes())
    return f"toolchain-{digest.hexdigest()[:16]}"


def _build(root: Path) -> None:
    if missing := missing_programs():
        raise SetupError(f"The sandbox needs {', '.join(missing)}. Run `stripe-gym doctor`.")
    stages = {
        "copying programs": _copy_programs,
        "copying Python": _copy_python,
        "byte-compiling": _compile,
        "adding Node and the Stripe SDKs": _install_packages,
    }
    console = Console(stderr=True, highlight=False)
    for number, (title, stage) in enumerate(stages.items(), 1):
        console.print(f"Building the sandbox toolchain, once ({number}/{len(stages)}): {title}")
        stage(root)
    # Without this index, every program's start tries a hundred paths for its libraries.
    downloads.run("/sbin/ldconfig", "-X", "-r", root)
    # The builder's umask must not hide anything from the sandbox's user.
    downloads.run("chmod", "-R", "a+rX", root)


def _copy_programs(root: Path) -> None:
    shutil.copytree(_HERE / "image", root, dirs_exist_ok=True)
    for folder in (*_MOUNT_POINTS, "usr/bin", "usr/lib"):
        (root / folder).mkdir(parents=True)
    for name, target in {"bin": "usr/bin", "lib": "usr/lib", "lib64": "usr/lib"}.items():
        (root / name).symlink_to(target)
    programs = [Path(str(shutil.which(name, path=_SYSTEM_PATH))) for name in PROGRAMS]
    for program in programs:
        shutil.copy(program, root / "usr/bin")
    (root / "usr/bin/sh").symlink_to("bash")
    (root / "usr/bin/[").symlink_to("test")
    _copy_faketime(root)
    libraries = copy_libraries([*programs, Path(str(_faketime_library()))], root)
    beside_libc = next(each.parent for each in libraries if each.name == "libc.so.6")
    for name in _USUAL_LIBRARIES:
        for library in beside_libc.glob(f"lib{name}.so.?"):
            shutil.copy(library, root / "usr/lib")
    for data in map(Path, ("/usr/lib/locale/C.utf8", "/usr/share/zoneinfo")):
        if data.is_dir():
            shutil.copytree(data, root / data.relative_to("/"), symlinks=True)


def _copy_faketime(root: Path) -> None:
    """libfaketime's semaphore ends with the command, and then its background jobs cannot run bash.

    A fixed offset needs none, and the library does without when the name is not a valid one.
    """
    library = Path(str(_faketime_library())).read_bytes()
    (root / FAKETIME.lstrip("/")).write_bytes(library.replace(b"/faketime_sem_", b"/faketime/sem_"))


def _standard_library(root: Path) -> Path:
    return root / "opt/python" / sys.platlibdir / f"python{sysconfig.get_python_version()}"


def _copy_python(root: Path) -> None:
    interpreter = Path(sys.base_prefix, "bin", f"python{sysconfig.get_python_version()}").resolve()
    source = Path(sysconfig.get_path("stdlib"))
    library = _standard_library(root)
    shutil.copytree(source, library, ignore=_NOT_STANDARD_LIBRARY, ignore_dangling_symlinks=True)
    (root / "opt/python/bin").mkdir()
    shutil.copy(interpreter, root / PYTHON.lstrip("/"))
    for name in ("python", "python3"):
        (root / "usr/bin" / name).symlink_to(PYTHON)
    modules = [source / "lib-dynload" / path.name for path in library.glob("lib-dynload/*.so")]
    # A relocatable Python looks for its own libraries next to the standard library.
    for needed in copy_libraries([interpreter, *modules], root):
        if needed.resolve().parent == source.resolve().parent != Path("/usr/lib"):
            shutil.copy(needed, library.parent)
    shutil.copytree(_HERE / "guest", library / "_guest", ignore=_NOT_STANDARD_LIBRARY)
    shutil.copy(_HERE / "guest/sitecustomize.py", library)
    for script in _HERE.glob("guest/*_command.py"):
        command = root / "usr/bin" / script.name.removesuffix("_command.py")
        shutil.copy(script, command)
        command.chmod(0o755)


def copy_libraries(binaries: Iterable[Path], root: Path) -> set[Path]:
    # ldd fails on scripts, which need no libraries, and still lists the rest.
    listing = subprocess.run(["ldd", *binaries], capture_output=True, text=True, env={}).stdout
    libraries = set(map(Path, re.findall(r"(?:\t| => )(/.+) \(0x", listing)))
    for library in sorted(libraries):
        if not (library.is_relative_to(root) or (root / "usr/lib" / library.name).exists()):
            shutil.copy(library, root / "usr/lib")
    return libraries


def _install_packages(root: Path) -> None:
    preinstalled.add_installers(root, _standard_library(root))
    copy_libraries(preinstalled.add_downloads(root), root)


def _compile(root: Path) -> None:
    downloads.run(
        *(sys.executable, "-m", "compileall", "-q", "-j0", "--invalidation-mode=unchecked-hash"),
        *("-s", root, "-p", "/", root / "opt/python"),
    )
