"""What a sandbox has in addition when a coding agent's program runs inside it."""

import dataclasses

from stripe_gym.sandbox.limits import LIMITS, MIB

MOUNT = "/opt/agent"  # Apart from the task's packages, so that the app cannot lean on its own.
PORT = 61_080  # On Stripe's address, which no page or webhook reaches. It is not an ephemeral one.
ADDRESS = f"http://127.0.0.2:{PORT}"

# The usual limits, and as much again for the program. Its home holds its logs.
AGENT_LIMITS = dataclasses.replace(
    LIMITS,
    memory_bytes=2 * LIMITS.memory_bytes,
    processes=2 * LIMITS.processes,
    scratch_bytes=256 * MIB,
)
