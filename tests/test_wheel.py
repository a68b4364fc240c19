"""The package as users install it."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import zipfile
from pathlib import Path

import pytest
from uv import find_uv_bin

from stripe_gym.registry import env_ids
from stripe_gym.sandbox import downloads

ROOT = Path(__file__).parents[1]
EPISODE = ["eval", "--agent", "oracle", "--difficulty", "easy", "--seeds", "0:1"]


def run(*command, **options):
    done = subprocess.run(command, text=True, capture_output=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def outside():
    """A folder outside the checkout that a sandbox's unprivileged user can enter."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        yield Path(folder)


@pytest.fixture(scope="module")
def wheel(outside):
    run(find_uv_bin(), "build", "--out-dir", outside / "dist", ROOT)  # By way of the sdist.
    return next(outside.glob("dist/*.whl"))


def test_the_wheel_has_every_file_and_one_top_level_package(wheel):
    sources = [
        path
        for name in ("stripe_gym", "envs", "wrappers", "baselines")
        for path in (ROOT / name).rglob("*")
        if ".ruff_cache" not in path.parts  # An app with its own settings gets one.
    ]
    files = (path.relative_to(ROOT) for path in sources if path.is_file() and path.suffix != ".pyc")
    expected = {f"stripe_gym/{str(path).removeprefix('stripe_gym/')}" for path in files}
    assert {
        name for name in zipfile.ZipFile(wheel).namelist() if "dist-info" not in name
    } == expected


def test_installed_outside_a_virtual_environment_it_plays_and_stays_sealed(wheel, outside):
    # A private copy of the system's Python, so that the package lands in the interpreter's prefix.
    prefix, name = outside / "python", f"python{sysconfig.get_python_version()}"
    others = shutil.ignore_patterns("site-packages", "test", "config-*", "EXTERNALLY-MANAGED")
    shutil.copytree(sysconfig.get_path("stdlib"), prefix / "lib" / name, ignore=others)
    (prefix / "bin").mkdir()
    python = shutil.copy(Path(sys.base_prefix, "bin", name), prefix / "bin")
    for library in Path(sys.base_prefix, "lib").glob("libpython*.so*"):
        shutil.copy(library, prefix / "lib")
    where = (
        "import site, sys; assert sys.prefix == sys.base_prefix; print(site.getsitepackages()[0])"
    )
    packages = Path(run(python, "-c", where).strip())
    assert packages.is_relative_to(prefix)
    run(
        find_uv_bin(),
        "pip",
        "install",
        "--python",
        python,
        "--target",
        packages,
        "--no-deps",
        wheel,
    )
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    shutil.copy(find_uv_bin(), prefix / "bin")

    for test in ("conftest.py", "test_isolation.py"):
        shutil.copy(ROOT / "tests" / test, outside)
    # The toolchain is built again, from that Python. What it downloads does not depend on it.
    (outside / "cache").mkdir()
    for folder in (downloads.node(), downloads.node_packages(), downloads.python_packages()):
        (outside / "cache" / folder.name).symlink_to(folder)
    variables = os.environ | {"STRIPE_GYM_CACHE": str(outside / "cache"), "PYTHONPATH": ""}
    there = {"cwd": outside, "env": variables}
    assert str(packages) in run(python, "-c", "import stripe_gym; print(stripe_gym)", **there)
    assert " passed" in run(python, "-m", "pytest", "test_isolation.py", **there)
    in_process = ["--env", "StripeBookings-v0", "--workers", "0"]
    assert "1.000" in run(python, "-m", "stripe_gym.cli", *EPISODE, *in_process, **there)


@pytest.mark.acceptance
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_pip_installs_it_with_its_dependencies(wheel, tmp_path, source):
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    scripts = tmp_path / "venv/bin"
    run(scripts / "pip", "install", wheel if source == "wheel" else f"git+{ROOT.as_uri()}")
    summary = run(scripts / "stripe-gym", *EPISODE, "--env", "all", cwd=tmp_path)
    assert all(re.search(rf"{env_id}\s+oracle\s+1\s+1\.000", summary) for env_id in env_ids())
