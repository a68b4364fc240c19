"""Renders the shop's code, and solutions' code, into a seed's layout."""

import json
from typing import Any

from babel.numbers import get_currency_symbol

from stripe_gym.envs.card_to_checkout.shop import PACKAGE, PLACES, Shop
from stripe_gym.envs.common.templates import render, render_folder
from stripe_gym.sandbox import offered

# The shop's pages are Jinja too, so their own tags are written with square brackets.
_PAGE_TAGS = {"[[": "{{", "]]": "}}", "[%": "{%", "%]": "%}"}


def text_of(shop: Shop, template: str) -> str:
    return render(PACKAGE, template, **_context(shop))


def files_of(shop: Shop, folder: str) -> dict[str, str]:
    rendered = render_folder(PACKAGE, folder, **_context(shop))
    return {
        path_in(shop, path): _as_page(text) if path.endswith(".html") else text
        for path, text in rendered.items()
    }


def path_in(shop: Shop, path: str) -> str:
    """Where a template's file goes. Those under `code/` are the app itself."""
    renamed = {
        "code/checkout.py": f"code/{shop.names['checkout_module']}.py",
        "code/app.py": "code/__init__.py" if shop.is_package else "code/app.py",
        "scripts/sync.py": shop.names["sync_script"],
    }
    folder = f"{shop.names['package']}/" if shop.is_package else ""
    return renamed.get(path, path).replace("code/", folder, 1)


def _as_page(text: str) -> str:
    for ours, flasks in _PAGE_TAGS.items():
        text = text.replace(ours, flasks)
    return text


def _context(shop: Shop) -> dict[str, Any]:
    def imports(*modules: str) -> str:
        if shop.is_package:
            return f"from {shop.names['package']} import {', '.join(sorted(modules))}"
        return "\n".join(f"import {module}" for module in sorted(modules))

    sdks = offered.versions("pip", "stripe")
    return {
        "commands": shop.commands,
        "countries": json.dumps({code: PLACES[code].country_name for code in shop.countries}),
        "features": shop.features,
        "hints": not shop.syncs_again,
        "imports": imports,
        "n": shop.names,
        "new_sdk": sdks[-1],
        "old_sdk": sdks[0],
        "shop": shop,
        "symbol": get_currency_symbol(shop.currency.upper(), "en"),
    }
