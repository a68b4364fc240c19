"""One instance's server: its routes, the names in it, and its files."""

import json
from typing import Any

from stripe_gym.envs.common.accounts import slug
from stripe_gym.envs.common.templates import render, render_folder
from stripe_gym.envs.sdk_upgrade.books import Books
from stripe_gym.envs.sdk_upgrade.business import Business
from stripe_gym.envs.sdk_upgrade.cases import Case, rare_states
from stripe_gym.envs.sdk_upgrade.routes import Route
from stripe_gym.envs.sdk_upgrade.stacks import NEW_API, OLD_API, Stack
from stripe_gym.instance import Instance

DATABASE = "data/app.db"
SEED_FILE = "data/seed.sql"
FILL_DATABASE = f"sqlite3 {DATABASE} < {SEED_FILE}"

_PACKAGE = "stripe_gym.envs.sdk_upgrade"
_PREFIXES = {"train": ("", "/api", "/v1", "/billing"), "test": ("/api/v2", "/internal")}
_FOLDERS = {"train": ("billing", "routes", "service"), "test": ("backend", "handlers")}
_STRIPE_COLUMNS = ("stripe_id", "stripe_customer", "stripe_customer_id", "billing_ref")


class Codebase:
    def __init__(
        self, instance: Instance, stack: Stack, business: Business, routes: list[Route]
    ) -> None:
        rng = instance.random("names")
        self.stack = stack
        self.routes = routes
        self.folder = rng.choice(_FOLDERS[instance.split])
        self._instance = instance
        self._camel_case = rng.random() < 0.5
        prefix = rng.choice(_PREFIXES[instance.split])
        self._paths = {}
        for route in routes:
            *train, test = route.words.split()
            word = rng.choice(train) if instance.split == "train" else test
            subject = business.member if route.subject == "member" else route.subject
            self._paths[route.name] = f"{prefix}/{subject}s/{{}}/{word}"
        self.modules = list(dict.fromkeys(route.module for route in routes))
        self._context = {
            "business": business,
            "domain": f"{slug(business.name)}.example.com",
            "stack": stack,
            "old_api": OLD_API,
            "new_api": NEW_API,
            "folder": self.folder,
            "modules": self.modules,
            "routes": routes,
            "path": {
                route.name: self._paths[route.name].format(stack.placeholder.format(route.subject))
                for route in routes
            },
            "title": self.title,
            "rare_states": rare_states,
            "key": self._key,
            "database": DATABASE,
            "table": f"{business.member}s",
            "column": rng.choice(_STRIPE_COLUMNS),
        }

    def title(self, route: Route) -> str:
        return f"{route.method} {self._paths[route.name].format('{id}')}"

    def url(self, case: Case) -> str:
        return self._paths[case.route.name].format(case.subject_id)

    def source(self, module: str) -> str:
        return f"{self.folder}/{module}.{self.stack.suffix}"

    def render(self, template: str, **context: Any) -> str:
        return render(_PACKAGE, template, **self._context, **context)

    def seed_sql(self, books: Books) -> str:
        return self.render(f"workspace/common/{SEED_FILE}.jinja", members=books.members)

    def files(self, books: Books, samples: list[Case], **context: Any) -> dict[str, str]:
        requests = [
            (case.route.method, self.url(case), "" if case.body is None else json.dumps(case.body))
            for case in samples
        ]
        context |= self._context | {"members": books.members, "requests": requests}
        files = render_folder(_PACKAGE, "workspace/common", **context)
        files |= render_folder(_PACKAGE, f"workspace/{self.stack.language}", **context)
        return {name.replace("service/", f"{self.folder}/"): text for name, text in files.items()}

    def _key(self, *synonyms: str) -> str:
        """A response's key, as source code. The same synonyms always give the same one."""
        name = self._instance.random(f"key {synonyms}").choice(synonyms)
        if self._camel_case:
            first, *rest = name.split("_")
            name = first + "".join(word.title() for word in rest)
        return f'"{name}"' if self.stack.language == "python" else name
