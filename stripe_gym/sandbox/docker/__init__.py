"""Starting a sandbox's first process in a Docker container."""

from pathlib import Path

from stripe_gym.sandbox import toolchain
from stripe_gym.sandbox.docker import engine, images
from stripe_gym.sandbox.limits import MIB, Limits

_HERE = Path(__file__).parent
# Process 1 keeps the sandbox's own limit by sampling. The kernel's is for a burst in between.
_SPARE_MEMORY = 1024 * MIB


def image() -> str:
    """Builds it on first use."""
    return images.built("sandbox", _HERE / "Dockerfile", tuple(toolchain.sources()))


def launch(limits: Limits) -> engine.Container:
    lines = (_HERE.parent / "image/etc/hosts").read_text().splitlines()
    memory = limits.memory_bytes + sum(limits.disks.values()) + _SPARE_MEMORY
    return engine.start(
        image(),
        [*toolchain.FIRST_PROCESS, "--in-container"],
        "/workspace",
        limits.disks,
        memory_bytes=memory,
        processes=limits.processes,
        cpus=limits.cpus,
        extra_hosts={name: address for address, *names in map(str.split, lines) for name in names},
        sysctls={"net.ipv4.ip_unprivileged_port_start": "443"},
    )
