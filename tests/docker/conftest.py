import subprocess
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "scripts/docker_engine.sh"
FOLDER = "/var/tmp/stripe-gym-engine"  # It keeps the images from run to run.


@pytest.fixture(scope="session")
def engine_variables():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([SCRIPT, FOLDER], **pipes) as engine:
        variables = dict(each.split("=") for each in engine.stdout.readline().split())
        assert variables, "The Docker engine did not start."
        yield variables


@pytest.fixture(scope="module", autouse=True)
def sandbox(engine_variables):
    with pytest.MonkeyPatch.context() as patch:
        for name, value in engine_variables.items():
            patch.setenv(name, value)
        yield "docker"
