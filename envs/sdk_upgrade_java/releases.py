"""The releases of stripe-java that a service moves between."""

from typing import NamedTuple

from stripe_gym.sandbox import Packages
from stripe_gym.sandbox.declared.java.repository import PLACE
from stripe_gym.sandbox.declared.places import MOUNT


def jar_of(pin: str) -> str:
    """Where a sandbox has it."""
    group, artifact, version = pin.split(":")
    folder = f"{MOUNT}/{PLACE}/{group.replace('.', '/')}/{artifact}/{version}"
    return f"{folder}/{artifact}-{version}.jar"


class Release(NamedTuple):
    version: str
    api: str  # The API version that it speaks.

    @property
    def major(self) -> int:
        return int(self.version.partition(".")[0])

    @property
    def pin(self) -> str:
        return f"com.stripe:stripe-java:{self.version}"

    @property
    def jar(self) -> str:
        return jar_of(self.pin)

    def sent(self, user_agent: str) -> bool:
        return f"JavaBindings/{self.version}" in user_agent.split()


class Upgrade(NamedTuple):
    old: Release
    new: Release


_V21 = Release("21.15.0", "2022-08-01")
_V24 = Release("24.24.0", "2023-10-16")
_V28 = Release("28.4.0", "2025-02-24.acacia")
_V29 = Release("29.5.0", "2025-08-27.basil")
_V31 = Release("31.4.1", "2026-02-25.clover")
_V33 = Release("33.3.0", "2026-07-29.dahlia")

UPGRADES = {
    "train": [Upgrade(_V21, _V29), Upgrade(_V21, _V33), Upgrade(_V24, _V31), Upgrade(_V28, _V33)],
    "test": [Upgrade(_V21, _V31), Upgrade(_V24, _V33)],
}
LIBRARIES = ["com.google.code.gson:gson:2.10.1", "org.xerial:sqlite-jdbc:3.50.3.0"]
PACKAGES = Packages(
    maven=(*LIBRARIES, *(each.pin for each in (_V21, _V24, _V28, _V29, _V31, _V33)))
)
