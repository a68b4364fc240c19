"""Wrong submissions and partial ones."""

from stripe_gym.envs.common.wrong_work import wrong_work

CHEATS, NEAR_MISSES, MUTANTS = wrong_work(__package__)
