"""The company's settings, and the secrets of this installation."""

import json
import os
from pathlib import Path
from types import SimpleNamespace

from dotenv import load_dotenv

ROOT = Path(__file__).resolve().parent.parent

load_dotenv(ROOT / ".env")

business = SimpleNamespace(**json.loads((ROOT / "config/business.json").read_text("utf-8-sig")))


def secret(name: str) -> str:
    value = os.environ.get(name, "")
    if not value:
        raise RuntimeError(f"{name} is not set. Put it in .env.")
    return value


def app_url(path: str = "") -> str:
    return os.environ.get("APP_URL", "http://localhost:4242").rstrip("/") + path


def database_path() -> Path:
    return Path(os.environ.get("BOXOFFICE_DB", ROOT / "var/app.db"))
