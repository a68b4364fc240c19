"""The solutions are the same for every task that is made from a product."""

from stripe_gym.envs.products.solving import solve, solve_differently

__all__ = ["solve", "solve_differently"]
