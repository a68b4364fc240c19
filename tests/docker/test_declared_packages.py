from stripe_gym.grading.trial import Trial
from stripe_gym.sandbox import Packages, backends
from stripe_gym.simulator import Account, Profile
from stripe_gym.snapshot import pack

PACKAGES = Packages(pip=("tabulate==0.9.0",), npm=("he@1.2.0",))
USE = "echo a | tabulate -f plain && npm install -s he && node_modules/.bin/he --version"


def ran(packages):
    account = Account("packages", 1_900_000_000, Profile("Shop"))
    with backends.using("docker"), Trial(account, pack({"a": ""}), packages) as trial:
        return trial.run(USE)


def test_only_the_container_that_declares_packages_has_them():
    assert ran(PACKAGES).output.split() == ["a", "v1.2.0"]
    assert "tabulate: command not found" in ran(Packages()).output
