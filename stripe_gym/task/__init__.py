"""What an environment gives the engine: a task, its reference solution and its cheats."""

from stripe_gym.simulator.messages import Site
from stripe_gym.task.loading import (
    load_cheats,
    load_mutants,
    load_near_misses,
    load_second_solution,
    load_solution,
    load_task,
)
from stripe_gym.task.progress import Progress, Step
from stripe_gym.task.protocol import Task
from stripe_gym.task.scripts import Action, Cheat, Edit, Mutant, Observation, Play, Script, call

__all__ = [
    "Action",
    "Cheat",
    "Edit",
    "Mutant",
    "Observation",
    "Play",
    "Progress",
    "Script",
    "Site",
    "Step",
    "Task",
    "call",
    "load_cheats",
    "load_mutants",
    "load_near_misses",
    "load_second_solution",
    "load_solution",
    "load_task",
]
