"""A prepared cache, on a node that has nothing else."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from typer.testing import CliRunner

from stripe_gym import docs
from stripe_gym.cli import app
from stripe_gym.host.cache import cache_dir
from stripe_gym.sandbox import toolchain

COMMAND = [sys.executable, "-m", "stripe_gym.cli"]
ABSENT = ("/usr/lib/chromium", "/usr/share/fonts", "/etc/fonts", cache_dir())
INSTALLED = (sys.prefix, Path(__file__).parents[2])  # They may be under /tmp.
EVAL = "eval --agent oracle --difficulty easy --seeds 0:1 --workers 0 --out /tmp/run".split()  # noqa: SIM905
ENVS = ("StripeEmbeddedCheckout-v0", "StripeSdkUpgradePython-v0")
WITH_THREE_ENVS = """
import runpy, sys, types
from stripe_gym.registry import register
from stripe_gym.sandbox import Packages

a, b, c, d = (Packages(pip=[f"six==1.{minor}.0"]) for minor in range(14, 18))
classes = {"Other": {"packages": a}, "Fixed": {"packages": b}, "Varying": {"all_packages": [c, d]}}
sys.modules["own"] = own = types.ModuleType("own")
for name, attributes in classes.items():
    setattr(own, name, type(name, (), attributes))
    register(f"{name}-v0", f"own:{name}")
runpy.run_module("stripe_gym.cli", run_name="__main__")
"""


def on_a_bare_node(cache, *arguments):
    """It is not root, and has no network, bubblewrap, Chromium or fonts. Its TMPDIR is not /tmp."""
    mounts = ["--ro-bind", "/", "/", "--dev", "/dev", "--bind", "/proc", "/proc", "--tmpfs", "/tmp"]
    mounts += [each for path in ABSENT if Path(path).is_dir() for each in ("--tmpfs", path)]
    mounts += [each for path in INSTALLED for each in ("--ro-bind", path, path)]
    mounts += ["--ro-bind", "/dev/null", "/usr/bin/bwrap", "--ro-bind", cache, "/mnt"]
    mounts += ["--tmpfs", "/var/tmp"]
    user = ["--unshare-net", "--unshare-user", "--uid", "1234", "--gid", "1234"]
    command = ["/usr/bin/bwrap", *user, *mounts, *COMMAND, *arguments]
    variables = {"STRIPE_GYM_CACHE": "/mnt", "HOME": "/nonexistent", "PATH": "/usr/bin"}
    variables["TMPDIR"] = "/var/tmp"
    return subprocess.run(command, env=variables, capture_output=True, text=True)


@pytest.mark.acceptance
def test_it_is_moved_and_serves_episodes():
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        built, moved = Path(folder, "built here"), Path(folder, "moved")
        subprocess.run([*COMMAND, "prepare", "--cache", built], check=True, umask=0o077)
        subprocess.run(["cp", "--archive", built, moved], check=True)
        subprocess.run(["rm", "--recursive", built], check=True)
        assert subprocess.check_output(["find", moved, "!", "-perm", "-o=r"]) == b""
        checked = on_a_bare_node(moved, "doctor")
        assert (checked.returncode, checked.stderr) == (0, ""), checked.stdout
        played = on_a_bare_node(moved, *EVAL, *(f"--env={each}" for each in ENVS))
        assert played.stdout.count("1.000") == len(ENVS), played.stdout + played.stderr


@pytest.fixture
def cache(tmp_path):
    """It has what every `prepare` builds."""
    docs.prepare()
    (cache := tmp_path / "cache").mkdir()
    for built in (toolchain.root_file_system(), *cache_dir().glob("docs-*")):
        (cache / built.name).symlink_to(built)
    for spared in ("portable-bubblewrap", "portable-chromium"):
        (cache / spared).mkdir()
    return cache


def test_it_plays_the_histories_of_the_named_episodes_alone(cache, rounds_env, monkeypatch):
    monkeypatch.setenv("STRIPE_GYM_CACHE", str(cache))

    def prepare(options):
        done = CliRunner().invoke(app, f"prepare --env {rounds_env} {options}")
        return done, sorted(each.name for each in cache.glob("history-*"))

    for options, status in (("", 0), ("--rounds 99", 2), ("--suite quick", 2), ("--seeds 3", 2)):
        done, played = prepare(options)
        assert (done.exit_code, played) == (status, []), done.output
    done, played = prepare("--env StripeCheckoutGym-v0 --seeds 3:5 --split test --rounds 2")
    assert played == ["history-test-3-2", "history-test-4-2"]
    assert "Episode 2 of 2: Rounds-v0, seed 4" in done.output


def test_it_builds_every_set_of_the_chosen_envs_alone(cache):
    arguments = ["prepare", "--cache", cache, "--env", "Fixed-v0", "--env", "Varying-v0"]
    subprocess.run([sys.executable, "-c", WITH_THREE_ENVS, *arguments], check=True)
    built = sorted(each.name for each in cache.glob("packages-*/python/*.dist-info"))
    assert built == ["six-1.15.0.dist-info", "six-1.16.0.dist-info", "six-1.17.0.dist-info"]


def test_a_cache_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "file").touch()
    done = subprocess.run(
        [*COMMAND, "prepare", "--cache", tmp_path / "file/cache"],
        env=os.environ | {"COLUMNS": "500"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1
    assert "Not a directory" in done.stderr and "Traceback" not in done.stderr
