"""The app's files, and what its templates and those of the solutions are filled with."""

from typing import Any

from stripe_gym.envs.common.accounts import slug
from stripe_gym.envs.common.node import COMMANDS
from stripe_gym.envs.common.templates import render, render_folder
from stripe_gym.envs.connect_payments.business import Business
from stripe_gym.envs.connect_payments.sellers import SCRYPT_COST, Population
from stripe_gym.envs.connect_payments.terms import FEATURES, MODE_TOKENS, TOKENS, Terms
from stripe_gym.sandbox.offered import versions

PACKAGE = "stripe_gym.envs.connect_payments"


class Codebase:
    def __init__(self, business: Business, terms: Terms, demo: Population, hints: bool) -> None:
        self.business, self.terms, self.demo = business, terms, demo
        n, shape = business.names, business.shape
        self.switcher = f"Current {n['seller']}"
        self.fill_database = (
            f"rm -rf {n['database']}* && cat db/schema.sql db/demo.sql | sqlite3 {n['database']}"
        )
        css = {token: f"--{token.replace('_', '-')}" for token in business.tokens}
        self._context: dict[str, Any] = {
            "business": business,
            "commands": COMMANDS,
            "css": css | {"primary": n["primary_token"]},
            "demo": demo,
            "features": FEATURES,
            "fill_database": self.fill_database,
            "hints": hints,
            "mode_tokens": MODE_TOKENS,
            "n": n,
            "rules": terms.rules,
            "scrypt_cost": SCRYPT_COST,
            "shape": shape,
            "slug": slug(business.name),
            "switcher": self.switcher,
            "terms": terms,
            "tokens": TOKENS,
            "versions": versions,
            "Listings": n["listings"].title(),
            "Seller": n["seller"].title(),
            # A route begins `on.get("base/path", guard`.
            "on": "router" if shape["routers"] else "app",
            "base": "" if shape["routers"] else n["api"],
            "guard": "" if shape["guarded"] else "requireUser, ",
        }
        self.files = self.folder("workspace") | {"db/demo.sql": self.rows(demo)}

    def render(self, template: str, **more: Any) -> str:
        return render(PACKAGE, template, **self._context, **more)

    def folder(self, name: str) -> dict[str, str]:
        files = render_folder(PACKAGE, name, **self._context)
        return {self.path(path): text for path, text in files.items()}

    def path(self, template_path: str) -> str:
        """Where this instance keeps the file."""
        n = self.business.names
        path = template_path.replace("Listings.jsx", f"{n['listings'].title()}.jsx")
        return path.replace("client/", f"{n['client']}/", 1)

    def rows(self, population: Population) -> str:
        """The SQL that adds them."""
        return self.render(
            "parts/rows.sql.jinja",
            sellers=population.sellers,
            users=population.users,
            seats=population.seats,
        )
