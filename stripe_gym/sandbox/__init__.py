"""The place where an agent's code runs."""

from stripe_gym.sandbox.limits import LIMITS, MIB, Limits
from stripe_gym.sandbox.packages import NO_PACKAGES, Packages
from stripe_gym.sandbox.sandbox import LOCAL_HOSTS, WORKSPACE, Completed, Sandbox

__all__ = [
    "LIMITS",
    "LOCAL_HOSTS",
    "MIB",
    "NO_PACKAGES",
    "WORKSPACE",
    "Completed",
    "Limits",
    "Packages",
    "Sandbox",
]
