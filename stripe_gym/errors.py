"""Errors, by whose fault they are."""


class SetupError(RuntimeError):
    """This machine lacks something that episodes need. Raised to the caller."""


class TaskError(ValueError):
    """An env has no task with the split, difficulty and settings that were asked for."""


class InfraError(RuntimeError):
    """One of our own parts failed. The episode ends as `infra_error`, with no score."""


class SnapshotError(RuntimeError):
    """The agent's files cannot be copied, as when they are too large. The episode can go on."""


class ToolError(Exception):
    """The agent's call could not be carried out. The message goes to the agent."""
