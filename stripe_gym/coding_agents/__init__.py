"""Claude Code, Codex and their like, run inside an episode's sandbox with their own tools."""

from stripe_gym.coding_agents.factory import CodingAgent

__all__ = ["CodingAgent"]
