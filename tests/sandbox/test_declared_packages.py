"""A task's own packages, as an agent meets them."""

from contextlib import closing

import pytest

from stripe_gym.env import StripeEnv
from stripe_gym.envs.checkout.task import CheckoutTask
from stripe_gym.sandbox import Packages, Sandbox, offered
from stripe_gym.task import call
from stripe_gym.task.protocol import all_packages

# ujson needs the C++ library, and idna is preinstalled in a newer release.
PIP = ("Tabulate==0.9.0", "ujson==5.10.0", "idna==3.10", "python-dotenv==1.2.4")
BOTH = Packages(pip=PIP, npm=("libsql@0.5.29", "he@1.2.0", "swr@2.3.0"))
OLD_REACT = Packages(npm=("react@18.3.1", "dotenv@16.4.5"))
HAS = "python -c 'import tabulate' 2>/dev/null && echo pip; npm view react version"
USUAL_REACT = offered.versions("npm", "react")[-1]


class VaryingTask(CheckoutTask):
    all_packages = (BOTH, OLD_REACT, Packages())

    def __init__(self, instance):
        super().__init__(instance)
        self.packages = self.all_packages[instance.seed]


def shell_with(packages):
    def sh(command):
        done = sandbox.shell(f"(set -e\n{command}\n)", 120)
        assert done.status == 0, done.output.decode()
        return done.output.decode().split()

    with closing(Sandbox(None, packages=packages)) as sandbox:
        yield sh


@pytest.fixture
def sh():
    yield from shell_with(BOTH)


@pytest.fixture
def sh_with_old_react():
    yield from shell_with(OLD_REACT)


def test_python_packages_and_their_commands_are_there_at_once(sh):
    assert sh("python -c 'import ujson; print(ujson.dumps([1]))'") == ["[1]"]
    assert sh("echo a b | tabulate -f plain; echo A=1 >.env; dotenv get A") == ["a", "b", "1"]
    compiled = "import os, tabulate; print(os.path.exists(tabulate.__cached__))"
    assert sh(f"python -c '{compiled}'") == ["True"]


def test_pip_agrees_and_a_declared_version_wins(sh):
    said = sh(f"printf '%s\\n' {' '.join(PIP)} >requirements.txt; pip install -r requirements.txt")
    assert said.count("satisfied:") == len(PIP)
    assert {pin.lower() for pin in PIP} < set(map(str.lower, sh("pip freeze")))
    version = "python -c 'import idna; print(idna.__version__)'"
    usual = offered.preinstalled()["idna"]
    assert sh(version) == ["3.10"]
    assert sh(f"pip install -q idna=={usual}; {version}") == [usual]
    assert sh(f"pip install -qr requirements.txt; {version}") == ["3.10"]


def test_the_real_installers_have_them_too(sh):
    sh("pip install -q --no-compile --target vendor tabulate idna==3.10")
    assert sh("cd vendor; ls -d *-info") == ["idna-3.10.dist-info", "tabulate-0.9.0.dist-info"]
    assert sh("npm install -s --package-lock he; node_modules/.bin/he --version") == ["v1.2.0"]
    assert sh("""jq -r '.packages["node_modules/he"].version' package-lock.json""") == ["1.2.0"]


def test_npm_links_packages_with_their_binaries_and_commands(sh):
    sh("""echo '{"dependencies": {"libsql": "0.5.29", "he": "^1"}}' >package.json; npm install""")
    query = 'new (require("libsql"))(":memory:").prepare("select 7 as n").get().n'
    assert sh(f"node -p '{query}'; node_modules/.bin/he --version") == ["7", "v1.2.0"]
    assert int(sh("du -sk .")[0]) < 100


def test_declared_and_offered_packages_share_one_react(sh):
    copies = """
        require("swr"), require("react"), require("react-dom");
        Object.keys(require.cache).filter((file) => file.endsWith("/react/index.js")).length
    """
    assert sh(f"npm install -s swr react react-dom; node -p '{copies}'") == ["1"]


def test_what_is_tied_to_another_react_is_not_offered(sh_with_old_react):
    versions = (
        "node -p \"['react', 'dotenv'].map((n) => require(n + '/package.json').version) + ''\""
    )
    assert sh_with_old_react(f"npm install -s react dotenv; {versions}") == ["18.3.1,16.4.5"]
    assert "E404" in sh_with_old_react("! npm install react-dom")


def test_they_are_read_only_and_say_nothing_of_the_builder(sh):
    assert "Read-only" in sh("! touch /opt/packages/python/mine.py")
    assert sh("find /opt/packages -name .package-lock.json -o -xtype l") == []
    assert sh("! grep -rlE 'packages-[0-9a-f]{16}|^#!/.+/bin/python' /opt/packages/python") == []


def test_each_episode_and_its_forks_have_the_packages_of_their_own_task():
    expected = [["pip", USUAL_REACT], ["18.3.1"], [USUAL_REACT]]

    def has():
        return env.step(call("bash", command=HAS))[0]["terminal"].split()

    task = f"{__name__}:VaryingTask"
    with StripeEnv("Varying-v0", task, difficulty="easy", pages=1) as env:
        for seed in (0, 0, 0, 2, 1, 0):  # From the third on, a spare is waiting.
            env.reset(seed=seed)
            assert has() == expected[seed]
        env.step(call("bash", command="npm install he"))
        snapshot = env.snapshot()
        env.reset(seed=2)
        env.reset(options={"snapshot": snapshot})
        assert has() == expected[0]
        assert env.step(call("bash", command="npx he --version"))[0]["terminal"] == "v1.2.0"


def test_the_sets_are_known_from_the_class():
    assert all_packages(VaryingTask) == [BOTH, OLD_REACT]
    assert all_packages(type("Fixed", (), {"packages": BOTH})) == [BOTH]
    assert all_packages(CheckoutTask) == []
    with pytest.raises(TypeError, match="Listed must declare Packages"):
        all_packages(type("Listed", (), {"all_packages": ["idna==3.10"]}))
