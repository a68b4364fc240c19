"""What a client is told in place of a result. OpenEnv's client raises it."""

from typing import Literal

# All but the last are OpenEnv's own.
Code = Literal[
    "INVALID_JSON",
    "UNKNOWN_TYPE",
    "VALIDATION_ERROR",
    "CAPACITY_REACHED",
    "SESSION_ERROR",
    "EXECUTION_ERROR",
    "INFRA_ERROR",
]


class Refusal(Exception):
    def __init__(self, code: Code, message: str) -> None:
        super().__init__(message)
        self.code = code


def infra_error() -> Refusal:
    """It leaves the cause to the host's log, since that can quote a task's hidden files."""
    message = "The environment failed, and the episode has no score. Leave it out of training."
    return Refusal("INFRA_ERROR", message)
