"""Renders the marketplace's code: as it starts, or mended."""

import json
from collections.abc import Callable, Mapping
from typing import Any

from stripe_gym.envs.common.templates import render, render_folder
from stripe_gym.envs.key_scopes.company import Company, Faults
from stripe_gym.envs.key_scopes.flows import Flow, Permissions, declaration
from stripe_gym.simulator import Account
from stripe_gym.simulator.api.dashboard import KEYS_PATH
from stripe_gym.simulator.api.restricted import PERMISSIONS

PACKAGE = "stripe_gym.envs.key_scopes"
COMMANDS = {"reset": "sh scripts/reset_db.sh", "start": "python app.py"}


class Codebase:
    def __init__(self, company: Company, account: Account, difficulty: str) -> None:
        self._company = company
        self.context: dict[str, Any] = {
            "c": company,
            "n": company.names,
            "commands": COMMANDS,
            "difficulty": difficulty,
            "keys_path": KEYS_PATH,
            "permission_names": list(PERMISSIONS),
            "publishable_key": account.publishable_key,
            "secret_key": account.secret_key,
        }

    def files(
        self, faults: Faults, *, migrated: bool, flows: str = "parts/flows"
    ) -> dict[str, str]:
        """`migrated` code has a key for each service, and an answer for a 403."""
        context = self.context | {"faults": faults, "migrated": migrated, "flows": flows}
        files = render_folder(PACKAGE, "workspace", **context)
        files[f"static/{self._company.names['widget']}"] = files.pop("static/widget.js")
        for service in self._company.services:
            code = render(PACKAGE, "parts/service.py.jinja", service=service, **context)
            files[f"services/{service.name}.py"] = code
        return files

    def keys_file(self, needs: Callable[[Flow], Permissions]) -> Mapping[str, str]:
        declared = {
            service.name: declaration(frozenset().union(*map(needs, service.flows)))
            for service in self._company.services
        }
        return {self._company.names["keys_file"]: json.dumps(declared, indent=2) + "\n"}
