"""The calls at which a grader aims a fault."""

from stripe_gym.staging.stripe_calls import ANY_CALL, MOVES_MONEY, is_like, parties

__all__ = ["ANY_CALL", "MOVES_MONEY", "is_like", "parties"]
