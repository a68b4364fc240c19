"""The trainers' pins differ from ours, so each `check_*.py` runs in a pytest of its own.

What it needs is installed here. That pytest then has only loopback.
"""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

import pytest
from huggingface_hub import snapshot_download
from uv import find_uv_bin

from stripe_gym.host.cache import built_once, cache_dir

HERE = Path(__file__).parent
MODEL = "ibm-granite/granite-4.0-350m"
# Laid over our own environment. TRL is here for the models' chat templates that it carries.
TOKENIZING = ("transformers==5.27.1", "tokenizers==0.23.3", "regex==2026.12.32")
TOKENIZING += ("safetensors==0.8.0", "trl==1.21.0")
OURS = ("--editable", ".", "pytest", "pytest-timeout", "pytest-xdist")
VERL = ("verl==0.9.1", "TransferQueue==0.1.10", "cachetools", "fastapi")
SKYRL = ("skyrl==0.4.0", "skyrl-gym==0.4.0", "ray==2.61.0", "hydra-core", "loguru", "jaxtyping")
SKYRL += ("fastapi", "orjson", "pybase64", "tensordict", "torchdata")
BUILD_SANDBOX = "from stripe_gym.sandbox import toolchain; toolchain.root_file_system()"


@pytest.fixture
def check(offline_user, tmp_path):
    def run(python, *files, packages=(), weights=False):
        wanted = ["*.json", "*.jinja", "*.txt", *["*.safetensors"] * weights]
        paths = [HERE.parents[1], HERE, *packages]
        variables = os.environ | {
            "MODEL_FOLDER": snapshot_download(MODEL, allow_patterns=wanted),
            "PYTHONPATH": os.pathsep.join(map(str, paths)),
            "STRIPE_GYM_CACHE": str(cache_dir()),
            "HF_HOME": str(tmp_path),
            "HF_HUB_OFFLINE": "1",
            "OMP_NUM_THREADS": "1",
        }
        subprocess.run([python, "-c", BUILD_SANDBOX], env=variables, check=True)
        options = ["-p", "no:cacheprovider", f"--basetemp={tmp_path / 'checks'}", "--verbose"]
        command = [python, "-m", "pytest", *options, *(HERE / f for f in files)]
        direct = {k: v for k, v in variables.items() if not k.lower().endswith("_proxy")}
        alone = [*offline_user, "env", "-u", "RAY_ADDRESS"]
        subprocess.run([*alone, *command], env=direct, check=True)

    return run


def test_token_exact_rollouts(check):
    def build(folder):
        install = ("pip", "install", "--quiet", "--no-deps", "--python", sys.executable)
        subprocess.run([find_uv_bin(), *install, "--target", folder, *TOKENIZING], check=True)

    name = hashlib.sha256(repr((TOKENIZING, sys.version)).encode()).hexdigest()[:16]
    packages = built_once(f"test-packages-{name}", build)
    check(sys.executable, "check_templates.py", "check_rollouts.py", packages=[packages])


@pytest.mark.acceptance
def test_verifiers(check, python_with):
    check(python_with(*OURS, "verifiers==0.4.0", "transformers==5.27.1"), "check_verifiers.py")


@pytest.fixture
def with_pytorch(python_with):
    """PyPI's PyTorch takes gigabytes, so a variable may name a Python that has the packages."""

    def python(variable, packages):
        return os.environ.get(variable) or python_with(
            *OURS, "torch==2.13.0", *packages, version="3.12"
        )

    return python


@pytest.mark.acceptance
def test_pytorch_small_model(check, with_pytorch):
    check(with_pytorch("STRIPE_GYM_TEST_VERL_PYTHON", VERL), "check_small_model.py", weights=True)


@pytest.mark.acceptance
def test_pytorch_verl(check, with_pytorch):
    check(with_pytorch("STRIPE_GYM_TEST_VERL_PYTHON", VERL), "check_verl.py")


@pytest.mark.acceptance
def test_pytorch_skyrl(check, with_pytorch):
    check(with_pytorch("STRIPE_GYM_TEST_SKYRL_PYTHON", SKYRL), "check_skyrl.py")
