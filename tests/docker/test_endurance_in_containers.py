"""A shorter run of the endurance test, since a container is slow to start."""

import runpy
from pathlib import Path

import pytest

from stripe_gym.sandbox.docker import engine

ENDURANCE = runpy.run_path(str(Path(__file__).parents[1] / "test_endurance.py"))
temporary_files = ENDURANCE["temporary_files"]


@pytest.mark.acceptance
def test_mixed_episodes_leave_no_container(sandbox, new_processes, temporary_files):
    ENDURANCE["play_mixed"](sandbox, 200, new_processes, temporary_files)
    assert engine.client().containers(all=True, filters={"label": engine.LABEL}) == []
