"""The agent's tools: one table, and the reading of calls against it."""

from stripe_gym.tools.calls import read_call
from stripe_gym.tools.table import (
    EVERY_TOOL,
    PRODUCTION_TOOLS,
    SCREENSHOT,
    TOOLS,
    Tool,
    choose_tools,
)

__all__ = [
    "EVERY_TOOL",
    "PRODUCTION_TOOLS",
    "SCREENSHOT",
    "TOOLS",
    "Tool",
    "choose_tools",
    "read_call",
]
