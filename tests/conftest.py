import hashlib
import os
import secrets
import subprocess
import sys
from pathlib import Path

import gymnasium as gym
import psutil
import pytest
from uv import find_uv_bin

from stripe_gym.host.cache import built_once
from stripe_gym.registry import register
from stripe_gym.task import call

# Other tests run beside Ray's, and must not starve its workers or its start.
os.environ.setdefault("RAY_worker_niceness", "0")
os.environ.setdefault("RAY_raylet_start_wait_time_s", "180")
# No test reaches a Docker engine but the one that `docker/conftest.py` starts.
os.environ["DOCKER_HOST"] = "unix:///nonexistent/docker.sock"
os.environ.pop("STRIPE_GYM_SANDBOX", None)
# No test reaches Stripe: the only key is the one that `stand_in` sets, with its own address.
for variable in ("STRIPE_GYM_TEST_KEY", "STRIPE_GYM_STAND_IN", "STRIPE_GYM_TEST_RATE"):
    os.environ.pop(variable, None)
# Long, and their tests share nothing.
SPREAD_OUT = ("tests/envs/test_every_env.py", "tests/envs/products/test_products.py")
START_RAY = (
    "tests/baselines/test_agent_option.py",
    "tests/baselines/test_readme.py",
    "tests/cli/test_commands.py",
    "tests/coding_agents/test_episodes.py",
    "tests/episode_server/",
    "tests/production/test_on_ray.py",
    "tests/real_stripe/test_envs.py",
    "tests/report/test_watch.py",
    "tests/rollout/",
    "tests/test_documentation.py",
    "tests/test_forked_children.py",
    "tests/test_kills.py",
    "tests/trainers/",
    "tests/wrappers/test_training_wrappers.py",
)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A file's tests share a process, and Ray clusters and Docker engines start one at a time."""
    for item in items:
        file = item.nodeid.partition("::")[0]
        if file.startswith(START_RAY):
            item.add_marker(pytest.mark.xdist_group("ray"))
        elif file.startswith("tests/docker/"):
            item.add_marker(pytest.mark.xdist_group("docker"))
        elif file not in SPREAD_OUT:
            item.add_marker(pytest.mark.xdist_group(file))


class Player:
    """An env whose tools are methods that return the observation's one filled channel."""

    def __init__(self, **arguments):
        self.env = gym.make("StripeCheckoutGym-v0", difficulty="easy", pages=1, **arguments)

    def __getattr__(self, tool):
        def use(**arguments):
            self.seen, self.reward, *_, self.info = self.env.step(call(tool, **arguments))
            return "".join(self.seen.values())

        return use

    def sh(self, command, **arguments):
        return self.bash(command=command, **arguments)

    def serve(self, pages):
        """Serves these files on localhost:4242, and opens index.html."""
        for path, content in pages.items():
            self.write_file(path=f"site/{path}", content=content)
        self.sh(
            "python -m http.server 4242 -d site &>/dev/null & "
            "curl -s --retry 60 --retry-delay 1 --retry-connrefused localhost:4242"
        )
        return self.browser_navigate(url="http://localhost:4242/")


@pytest.fixture(scope="module")
def sandbox():
    return "auto"


@pytest.fixture(scope="module")
def module_player(sandbox):
    player = Player(max_steps=1000, render_mode="rgb_array", sandbox=sandbox)
    yield player
    player.env.close()


@pytest.fixture
def player(module_player):
    module_player.env.reset(seed=0)
    return module_player


@pytest.fixture
def other_player(sandbox):
    player = Player(sandbox=sandbox)
    player.env.reset(seed=1)
    yield player
    player.env.close()


@pytest.fixture
def new_processes():
    """Returns the living processes that this one has started since the test began."""
    before = set(psutil.Process().children(recursive=True))
    return lambda: [
        each
        for each in set(psutil.Process().children(recursive=True)) - before
        if each.is_running()
    ]


@pytest.fixture(scope="session")
def only_loopback():
    """Put before a command, it gives that a network with nothing else, and ends its children."""
    # Without a second address, glibc says that there is no IPv4, and a route is never looked for.
    set_up = 'ip address add 127.0.0.2/8 dev lo; mount -t proc proc /proc; exec "$@"'
    return [
        *("bwrap", "--dev-bind", "/", "/", "--unshare-net", "--unshare-pid", "--die-with-parent"),
        *("--tmpfs", "/run"),  # Hides the host's name services, which could ask on our behalf.
        *("--unshare-user", "--uid", "0", "--gid", "0", "--cap-add", "ALL"),
        *("sh", "-ec", set_up, "sh"),
    ]


@pytest.fixture(scope="session")
def offline_user(only_loopback):
    """As `only_loopback`, but not as root, whose sandboxes step down to a user that it lacks."""
    user = ("--unshare-user", "--uid", "1234", "--gid", "1234")
    return [*only_loopback, "bwrap", "--dev-bind", "/", "/", *user]


@pytest.fixture(scope="session")
def stand_in_servers():
    """Returns the address of a `stripe-gym serve` with these options, which it starts once."""
    servers, urls = [], {}

    def url(*options):
        if options not in urls:
            command = [sys.executable, "-m", "stripe_gym.cli", "serve", "--port", "0", *options]
            servers.append(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
            urls[options] = servers[-1].stdout.readline().split()[-1]
        return urls[options]

    yield url
    for server in servers:
        server.terminate()
        server.communicate()


@pytest.fixture
def stand_in(stand_in_servers, monkeypatch):
    """Makes the environment name a new, empty account of a stand-in for Stripe's test mode."""

    def use(latency=0.005, rate_limit=250, clock_seconds=0.3, rate=200):
        options = {"latency": latency, "rate-limit": rate_limit, "clock-seconds": clock_seconds}
        url = stand_in_servers(*(f"--{name}={value}" for name, value in options.items()))
        monkeypatch.setenv("STRIPE_GYM_STAND_IN", url)
        monkeypatch.setenv("STRIPE_GYM_TEST_KEY", f"sk_test_{secrets.token_hex(16)}")
        monkeypatch.setenv("STRIPE_GYM_TEST_RATE", str(rate))
        return url

    return use


@pytest.fixture(scope="session")
def python_with():
    """Returns the Python of a cached environment, for packages whose pins differ from ours.

    It takes the arguments of `uv pip install`. With `--editable .` among them, it has this package.
    """
    root = Path(__file__).parents[1]

    def python(*arguments, version=sys.executable):
        def build(folder):
            making = ("venv", "--relocatable", "--python", version, folder)
            filling = ("pip", "install", "--compile-bytecode", "--python", folder, *arguments)
            for command in (making, filling):
                subprocess.run([find_uv_bin(), "--quiet", *command], cwd=root, check=True)

        inputs = (arguments, version, root if "--editable" in arguments else None)
        name = hashlib.sha256(repr(inputs).encode()).hexdigest()[:16]
        return built_once(f"test-python-{name}", build) / "bin/python"

    return python


@pytest.fixture(scope="module")
def rounds_env():
    """Registers a small env with a production system. New processes can import its task."""
    folder = str(Path(__file__).with_name("production"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", folder, prepend=os.pathsep)
        register("Rounds-v0", "rounds_env:RoundsTask")
        yield "Rounds-v0"
        del gym.registry["Rounds-v0"]
