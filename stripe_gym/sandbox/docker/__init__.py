"""Starting a sandbox's first process in a Docker container."""

import json
from dataclasses import asdict
from pathlib import Path

from docker.utils import version_lt

from stripe_gym.sandbox import declared, toolchain
from stripe_gym.sandbox.docker import engine, images
from stripe_gym.sandbox.limits import MIB, Limits
from stripe_gym.sandbox.packages import NO_PACKAGES, Packages

_HERE = Path(__file__).parent
# Process 1 keeps the sandbox's own limit by sampling. The kernel's is for a burst in between.
_SPARE_MEMORY = 1024 * MIB
_FIRST_WITH_IPV6_LOOPBACK = "1.45"  # The API of Docker 26.


def image(packages: Packages = NO_PACKAGES) -> str:
    """Builds it on first use."""
    sources = (*toolchain.sources(), *declared.sources())
    pins = json.dumps(asdict(packages))
    return images.built("sandbox", _HERE / "Dockerfile", sources, PACKAGES=pins)


def launch(limits: Limits, packages: Packages = NO_PACKAGES) -> engine.Container:
    lines = (_HERE.parent / "image/etc/hosts").read_text().splitlines()
    memory = limits.memory_bytes + sum(limits.disks.values()) + _SPARE_MEMORY
    sysctls = {"net.ipv4.ip_unprivileged_port_start": "443"}
    if version_lt(engine.client().api_version, _FIRST_WITH_IPV6_LOOPBACK):
        sysctls["net.ipv6.conf.lo.disable_ipv6"] = "0"  # So that ::1 works, as under bubblewrap.
    return engine.start(
        image(packages),
        [*toolchain.FIRST_PROCESS, "--in-container"],
        "/workspace",
        limits.disks,
        memory_bytes=memory,
        processes=limits.processes,
        cpus=limits.cpus,
        extra_hosts={name: address for address, *names in map(str.split, lines) for name in names},
        sysctls=sysctls,
        dns=["127.0.0.1"],  # Or the host's own settings would show in /etc/resolv.conf.
        dns_search=["."],
    )
