"""Checks, and the score that they add up to."""

from stripe_gym.grading.checks import Check, score
from stripe_gym.grading.turns import grade_fairly

__all__ = ["Check", "grade_fairly", "score"]
