"""The company's prices and terms, from config/business.json."""

from typing import Any

from django.conf import settings


def setting(name: str) -> Any:
    return settings.BUSINESS[name]


def currency() -> str:
    return setting("currency")


def company_name() -> str:
    return setting("name")


def app_url(path: str) -> str:
    return settings.APP_URL + path
