"""The faults that a grader aims at one call. The agent's `staging` command has the same ones."""

from stripe_gym.staging.faults import (
    DROPPED,
    SAVED_ERROR,
    Fault,
    answer_lost,
    passes,
    rate_limited,
    server_error,
)

__all__ = [
    "DROPPED",
    "SAVED_ERROR",
    "Fault",
    "answer_lost",
    "passes",
    "rate_limited",
    "server_error",
]
