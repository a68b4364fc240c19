"""The business behind an account."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Profile:
    name: str
    country: str = "US"
    default_currency: str = "usd"
    brand_color: str = "#1a1f36"
    url: str | None = None
    support_email: str | None = None
