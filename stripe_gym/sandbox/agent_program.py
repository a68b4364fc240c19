"""What a sandbox has in addition when a coding agent's program runs inside it."""

import dataclasses

from stripe_gym.sandbox.limits import Limits

MOUNT = "/opt/agent"  # Apart from the task's packages, so that the app cannot lean on its own.
PORT = 61_080  # On Stripe's address, which no page or webhook reaches. It is not an ephemeral one.
ADDRESS = f"http://127.0.0.2:{PORT}"


def with_room_for_it(limits: Limits) -> Limits:
    """A task's limits, and as much again for the program. Its home holds its logs."""
    return dataclasses.replace(
        limits,
        memory_bytes=2 * limits.memory_bytes,
        processes=2 * limits.processes,
        scratch_bytes=2 * limits.scratch_bytes,
    )
