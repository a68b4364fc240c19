import json
import os
from pathlib import Path

BASE_DIR = Path(__file__).resolve().parent.parent
VAR_DIR = BASE_DIR / "var"


def _environment() -> dict[str, str]:
    path = BASE_DIR / ".env"
    lines = path.read_text().splitlines() if path.exists() else []
    pairs = (line.split("=", 1) for line in lines if "=" in line and not line.startswith("#"))
    return {name.strip(): value.strip() for name, value in pairs} | dict(os.environ)


ENV = _environment()

BUSINESS = json.loads((BASE_DIR / "config" / "business.json").read_text())
APP_URL = ENV.get("APP_URL", "http://localhost:4242").rstrip("/")
SECRET_KEY = ENV.get("APP_SECRET", "")
STAFF_TOKEN = ENV.get("STAFF_TOKEN", "")
STRIPE_SECRET_KEY = ENV.get("STRIPE_SECRET_KEY", "")
STRIPE_WEBHOOK_SECRET = ENV.get("STRIPE_WEBHOOK_SECRET", "")

DEBUG = False
ALLOWED_HOSTS = ["*"]
ROOT_URLCONF = ENV.get("URLS", "project.urls")
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
DATA_UPLOAD_MAX_MEMORY_SIZE = 1_000_000
USE_I18N = False
USE_TZ = True
TIME_ZONE = "UTC"

INSTALLED_APPS = [
    "accounts",
    "addons",  # <feature addons/>
    "backoffice",
    "billing",
    "contracts",  # <feature contracts/>
    "coupons",  # <feature coupons/>
    "disputes",  # <feature disputes/>
    "entitlements",
    "hooks",
    "jobs",
    "legacy",
    "outages",  # <feature outages/>
    "outbox",
    "partners",  # <feature partners/>
    "pauses",  # <feature pauses/>
    "referrals",  # <feature referrals/>
    "reports",
    "services",  # <feature services/>
    "topups",  # <feature topups/>
    "usage",  # <feature usage/>
    "web",
]

MIDDLEWARE = ["core.middleware.request_log"]

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["web.filters"],
            "context_processors": ["web.context.company"],
        },
    }
]

DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": VAR_DIR / "app.db",
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=OFF",
            "transaction_mode": "IMMEDIATE",
            "timeout": 20,
        },
    }
}

LOCK_DIR = VAR_DIR / "locks"
LOG_DIR = VAR_DIR / "log"
LOG_DIR.mkdir(parents=True, exist_ok=True)

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"line": {"format": "%(asctime)s %(levelname)s %(name)s %(message)s"}},
    "handlers": {
        "file": {
            "class": "logging.FileHandler",
            "filename": LOG_DIR / "app.log",
            "formatter": "line",
            "delay": True,
        }
    },
    "root": {"handlers": ["file"], "level": "INFO"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "stripe": {"level": "WARNING"},
        "waitress.queue": {"level": "ERROR"},
    },
}
