"""Runs at the start of the agent's Python, so that unmodified programs work in the sandbox."""

import gc
import os
import select
import site
import sys
import time
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType


class TrustSimulator:
    """The Stripe SDK ignores the usual variables and reads only its own `ca_bundle_path`."""

    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == "stripe" else None
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_trust(module: ModuleType) -> None:
                with_collector_paused(execute, module)
                vars(module)["ca_bundle_path"] = "/run/ca.pem"

            vars(spec.loader)["exec_module"] = execute_and_trust
        return spec


def with_collector_paused(execute: Callable[[ModuleType], None], module: ModuleType) -> None:
    """What the SDK's import makes is kept, and scanning it takes a quarter of a short script."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        execute(module)
        gc.freeze()
    finally:
        if was_enabled:
            gc.enable()


def sleep(seconds: float, /) -> None:
    """libfaketime shifts the deadline that `time.sleep` gives the kernel, but not `select`'s."""
    select.select([], [], [], seconds)


# The task's own packages come first, but their .pth files may import the others.
_DECLARED, _PREINSTALLED = "/opt/packages/python", "/opt/python/packages"
_folders = [_DECLARED, _PREINSTALLED] if os.access(_DECLARED, os.F_OK) else [_PREINSTALLED]
sys.path += [each for each in _folders if each not in sys.path]
for _folder in _folders:
    site.addsitedir(_folder)
sys.meta_path.insert(0, TrustSimulator)
if "FAKETIME_TIMESTAMP_FILE" in os.environ:
    vars(time)["sleep"] = sleep
