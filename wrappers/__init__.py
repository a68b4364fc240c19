"""Gymnasium wrappers and trainer adapters."""

from stripe_gym.wrappers.budget import ObservationBudget
from stripe_gym.wrappers.chat import Chat
from stripe_gym.wrappers.cost_bonus import CheapSuccessBonus
from stripe_gym.wrappers.curriculum import Curriculum
from stripe_gym.wrappers.disturbances import DisturbedBrowser
from stripe_gym.wrappers.recording import RecordTrajectory
from stripe_gym.wrappers.rewards import FalseClaimPenalty, MilestoneBonus, StepPenalty, SuccessOnly

__all__ = [
    "Chat",
    "CheapSuccessBonus",
    "Curriculum",
    "DisturbedBrowser",
    "FalseClaimPenalty",
    "MilestoneBonus",
    "ObservationBudget",
    "RecordTrajectory",
    "StepPenalty",
    "SuccessOnly",
]
