"""A product's folder, read once: its code, handbook, features, faults and scenarios."""

import json
import re
import tomllib
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import cached_property
from importlib import import_module
from pathlib import Path
from types import ModuleType

from stripe_gym.envs.products.faults import Fault
from stripe_gym.envs.products.markers import with_features
from stripe_gym.sandbox import Packages

# What running an app, or its tools, leaves beside its source.
_LEFT_BEHIND = ("__pycache__", ".pytest_cache", ".ruff_cache", "node_modules", "var", ".env")
_CODE = re.compile(r"(?!.*(?:^|/)(?:tests?|migrations)/).*\.(py|jsx?|html)")


@dataclass(frozen=True)
class Feature:
    """One that can be taken out, as `features.toml` gives it."""

    name: str
    title: str
    request: str
    files: Sequence[str] = ()  # Patterns for those that are its alone.
    small: bool = False
    held_out: bool = False


@dataclass(frozen=True)
class Product:
    name: str
    held_out: bool = False

    @property
    def package(self) -> str:
        return f"{__package__}.{self.name}"

    @property
    def folder(self) -> Path:
        return Path(__file__).with_name(self.name)

    def module(self, name: str) -> ModuleType:
        """`business`, `records`, `scenarios` or `history`."""
        return import_module(f"{self.package}.{name}")

    @cached_property
    def source(self) -> dict[str, str]:
        """Every file of `app/`, with its markers."""
        app = self.folder / "app"
        return {path.relative_to(app).as_posix(): path.read_text("utf-8") for path in _files(app)}

    @cached_property
    def features(self) -> dict[str, Feature]:
        tables = tomllib.loads((self.folder / "features.toml").read_text("utf-8"))
        return {name: Feature(name, **table) for name, table in tables.items()}

    @cached_property
    def faults(self) -> list[Fault]:
        return [
            Fault.read(name, table)
            for path in sorted(self.folder.glob("faults/*.toml"))
            for name, table in tomllib.loads(path.read_text("utf-8")).items()
        ]

    @cached_property
    def packages(self) -> Packages:
        lines = self.source.get("requirements.txt", "").splitlines()
        pip = filter(None, (line.partition("#")[0].strip() for line in lines))
        manifest = json.loads(self.source.get("package.json", "{}"))
        npm = manifest.get("dependencies", {}) | manifest.get("devDependencies", {})
        return Packages(pip=tuple(pip), npm=tuple(map("@".join, npm.items())))

    def features_of(self, split: str) -> list[Feature]:
        return [each for each in self.features.values() if split == "test" or not each.held_out]

    def code(self, features: Collection[str]) -> dict[str, str]:
        """The app with only these of its optional features."""
        others = [each for each in self.features.values() if each.name not in features]
        files = {}
        for path, text in self.source.items():
            if not any(fnmatch(path, pattern) for each in others for pattern in each.files):
                try:
                    files[path] = with_features(text, features)
                except ValueError as error:
                    raise ValueError(f"{path}: {error}") from None
        return files

    def pages(self, features: Collection[str]) -> list[str]:
        """The handbook's templates. An optional feature's page has its name."""
        pages = sorted(self.folder.glob("handbook/*.md"))
        absent = self.features.keys() - set(features)
        return [f"handbook/{each.name}" for each in pages if each.stem not in absent]


def application_code(files: Mapping[str, str]) -> dict[str, str]:
    """Not tests, migrations, styles or settings."""
    return {path: text for path, text in files.items() if _CODE.fullmatch(path)}


def _files(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.name not in _LEFT_BEHIND:
            yield from _files(path) if path.is_dir() else [path]


PRODUCTS = {
    each.name: each
    for each in (Product("tickets", True), Product("marketplace"), Product("subscriptions"))
}
