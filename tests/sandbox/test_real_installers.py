"""What the real pip and npm do in the sandbox, and how they follow on from links."""

import json

import pytest

from stripe_gym.grading.trial import Trial
from stripe_gym.sandbox import offered
from stripe_gym.simulator import Account, Profile

OLDEST, *_, NEWEST = offered.versions("pip", "stripe")
OLD_NODE_SDK = offered.versions("npm", "stripe")[0]
VERSION = "python -c 'from importlib.metadata import version; print(version(\"stripe\"))'"
NODE_VERSION = "jq -r .version node_modules/stripe/package.json"
CALL = """
import os, stripe
stripe.api_key = os.environ["STRIPE_SECRET_KEY"]
print(stripe.Customer.create().object, stripe.__file__)
"""


def test_pip_installs_into_a_target_and_says_the_same_each_time(player):
    install = f"rm -rf vendor; pip install --no-compile --target vendor stripe=={OLDEST}"
    assert player.sh(install) == player.sh(install)
    player.write_file(path="call.py", content=CALL)
    said = player.sh("export $(cat .env); PYTHONPATH=vendor python call.py")
    assert said == "customer /workspace/vendor/stripe/__init__.py"


def test_pip_obeys_constraints_and_checks_hashes(player):
    player.write_file(path="pins.txt", content=f"stripe=={OLDEST}\n")
    assert player.sh(f"pip install -q --no-compile -c pins.txt stripe; {VERSION}") == OLDEST
    player.sh("pip uninstall stripe")
    digest = player.sh(f"sha256sum /opt/wheels/stripe-{OLDEST}-*").split()[0]
    install = f"pip install -q --no-compile --no-deps -r locked.txt; {VERSION}"
    player.write_file(path="locked.txt", content=f"stripe=={OLDEST} --hash=sha256:{'0' * 64}")
    assert "DO NOT MATCH THE HASHES" in (said := player.sh(install)) and said.endswith(NEWEST)
    player.write_file(path="locked.txt", content=f"stripe=={OLDEST} \\\n --hash=sha256:{digest}")
    assert player.sh(install) == OLDEST


@pytest.mark.parametrize("start", [":", "python -m venv .venv; . .venv/bin/activate"])
def test_the_real_pip_takes_over_what_was_linked(player, start):
    player.sh(f"{start}; pip install stripe=={OLDEST}")
    said = player.sh(f"pip install --no-compile --force-reinstall --no-deps stripe=={OLDEST}")
    assert f"Successfully uninstalled stripe-{OLDEST}" in said
    assert player.sh(f"pip uninstall -qy stripe; {VERSION}") == NEWEST


def test_a_preinstalled_package_stays(player):
    said = player.sh(f"pip uninstall -y stripe && {VERSION}")
    assert said.startswith("Not uninstalling stripe") and said.endswith(NEWEST)


def test_pytest_runs_with_and_without_an_install(player):
    player.write_file(path="test_a.py", content="def test_a():\n    import stripe\n")
    said = player.sh("pytest -q; pip install -q pytest && python -m pytest -q")
    assert said.count("1 passed") == 2


def test_a_lock_file_is_written_kept_and_obeyed_by_a_grader(player):
    assert "package-lock.json" not in player.sh(f"npm install stripe@{OLD_NODE_SDK}; ls")
    player.sh("npm install --package-lock-only")
    assert player.sh(NODE_VERSION) == OLD_NODE_SDK
    # Now only the lock file holds the release back.
    player.sh("""sed -i '/"stripe": "^/s/"^.*"/"*"/' package.json package-lock.json""")
    assert '"resolved"' not in player.sh("cat package-lock.json")
    assert player.sh("npm ci") == player.sh("npm ci")
    player.submit()
    workspace = player.env.unwrapped.final_state.workspace
    with Trial(Account("locks", 1_900_000_000, Profile("Shop")), workspace) as trial:
        assert json.loads(trial.read("package.json"))["dependencies"] == {"stripe": "*"}
        assert trial.run(f"npm install -s; {NODE_VERSION}").output.strip() == OLD_NODE_SDK


def test_npm_ci_refuses_a_lock_file_that_does_not_match(player):
    player.sh("npm install --package-lock-only dotenv")
    lock = json.loads(player.sh("cat package-lock.json"))
    entry = lock["packages"]["node_modules/dotenv"]
    entry["resolved"] = f"https://mirror.example.com/dotenv/-/dotenv-{entry['version']}.tgz"
    player.write_file(path="package-lock.json", content=json.dumps(lock))
    assert player.sh("npm ci").strip() == "added 1 package"
    entry["integrity"] = f"sha512-{'A' * 86}=="
    player.write_file(path="package-lock.json", content=json.dumps(lock))
    assert "EINTEGRITY" in player.sh("npm ci")


def test_npm_ci_needs_no_lock_file_for_what_can_be_linked(player):
    assert player.sh("npm install -s dotenv; npm ci") == "added 1 package"


def test_a_failure_of_the_real_npm_lists_what_is_offered_and_leaves_the_links(player):
    said = player.sh(f"npm install -s stripe@{OLD_NODE_SDK}; npm install --package-lock left-pad")
    assert "E404" in said and f"stripe {OLD_NODE_SDK}, " in said
    assert player.sh(f"{NODE_VERSION}; ls") == f"{OLD_NODE_SDK}\nnode_modules\npackage.json"


def test_npm_installs_a_folder_of_the_projects_own(player):
    player.write_file(path="money/package.json", content='{"name": "money", "version": "1.0.0"}')
    player.write_file(path="money/index.js", content="module.exports = 7;")
    assert player.sh("""npm install -s ./money dotenv; node -p 'require("money")'""") == "7"
