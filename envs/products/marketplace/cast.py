"""Sellers, listings and buyers for the marketplace's past."""

import hashlib
import random
from collections.abc import Mapping
from typing import Any

from stripe_gym.envs.common.accounts import DAY
from stripe_gym.envs.products.company import Company
from stripe_gym.simulator import Account, sdk_client
from stripe_gym.simulator.connect.onboarding import complete_onboarding

Fact = dict[str, Any]

_FLOAT = 5_000_000
TITLES = {
    "art": ("Harbour linocut", "Heron in ink", "Risograph of rooftops", "Small oil of pears"),
    "books": ("Hand-bound notebook", "Atlas of footpaths", "Pocket herbal", "Letterpress poems"),
    "clothing": ("Linen apron", "Wool cap", "Indigo scarf", "Canvas work shirt"),
    "food": ("Heather honey", "Box of fudge", "Smoked chilli oil", "Coffee, dark roast"),
    "home": ("Stoneware mug", "Beech spoon", "Beeswax candles", "Rag rug"),
}
_SHOPS = ("Alder", "Bramble", "Cinder", "Dipper", "Ember", "Fathom", "Gorse", "Hollin", "Ibis")
_TRADES = ("Workshop", "Studio", "& Daughters", "Goods", "Supply")
_FIRST_NAMES = ("Ada", "Bruno", "Chiara", "Devi", "Emeka", "Freya", "Goran", "Hana", "Ivo", "Juno")
_LAST_NAMES = ("Ashgrove", "Bellmarsh", "Coldwater", "Dunmere", "Elmsworth", "Fairlock")


class People:
    """Makes sellers, listings and buyers, on both sides."""

    def __init__(self, company: Company, account: Account, rng: random.Random) -> None:
        self.company, self.account, self.rng = company, account, rng
        self.api: Any = sdk_client(account).v1
        self.rows: list[tuple[str, Mapping[str, object]]] = []
        self._shops = rng.sample(_SHOPS, len(_SHOPS))
        funds: Any = {"amount": _FLOAT, "currency": company.currency, "source": "tok_bypassPending"}
        self.api.charges.create(funds | {"metadata": {"purpose": "float"}})

    def add(self, table: str, prefix: str, **columns: object) -> Fact:
        """The row, which may be changed until the records are returned."""
        row: Fact = {"id": f"{prefix}_{self.rng.randbytes(8).hex()}", **columns}
        self.rows.append((table, row))
        return row

    def seller(
        self, categories: tuple[str, ...], imported: bool = False, **columns: object
    ) -> Fact:
        shop, now = self._shops.pop(), self.account.now
        email, token = f"{shop.lower()}@example.com", self.rng.randbytes(16).hex()
        account = self.api.accounts.create(
            {
                "type": "express",
                "country": self.company.country,
                "email": email,
                "capabilities": {"transfers": {"requested": True}},
                "settings": {"payouts": {"schedule": {"interval": "manual"}}},
            }
        )
        complete_onboarding(self.account, account.id)
        row = self.add(
            "sellers",
            "sel",
            email=email,
            name=f"{shop} {self.rng.choice(_TRADES)}",
            token_hash=_hash(token),
            stripe_account_id=account.id,
            transfers_active=1,
            payouts_enabled=1,
            activated_at=now,
            created_at=now,
            **columns,
        )
        listings = {each: self._listing(row["id"], each, imported) for each in categories}
        known = {"id": row["id"], "token": token, "email": email, "name": row["name"]}
        return known | {"account": account.id, "listings": listings}

    def buyer(self, country: str, imported: bool = False, **columns: object) -> Fact:
        first, last = self.rng.choice(_FIRST_NAMES), self.rng.choice(_LAST_NAMES)
        typed, token = f"{first}.{last}{len(self.rows)}@Example.com", self.rng.randbytes(16).hex()
        email = typed.lower()
        customer = self.api.customers.create({"email": email}).id
        row = self.add(
            "buyers",
            "buy",
            email=email,
            name=f"{first} {last}",
            country=country,
            token_hash=_hash(token),
            stripe_customer_id=customer,
            created_at=self.account.now - 30 * DAY,
            **columns,
        )
        if imported:
            row |= {"email": typed, "country": fairground_country(country), "source": "fairground"}
        known = {"id": row["id"], "token": token, "email": email, "name": row["name"]}
        return known | {"country": country, "customer": customer}

    def _listing(self, seller: str, category: str, imported: bool) -> Fact:
        price, shipping = self.rng.randint(1100, 5999), self.rng.randint(200, 899)
        while imported and int(float(_units(price)) * 100) == price:
            price = self.rng.randint(1100, 5999)  # One that a float cannot hold.
        terms = {
            "sku": f"{category.upper()}-{self.rng.randint(10, 99)}",
            "title": self.rng.choice(TITLES[category]),
            "category": category,
            "price": price,
            "shipping": shipping,
            "stock": 40,
        }
        row = self.add("listings", "lst", seller_id=seller, created_at=self.account.now, **terms)
        if imported:
            row |= {"price": None, "price_text": _units(price), "source": "fairground"}
            row |= {"shipping": None, "shipping_text": _units(shipping)}
            row["category"] = fairground_category(category)
        return {"id": row["id"], "seller": seller, **terms}


def fairground_category(category: str) -> str:
    return "HOMEWARE" if category == "home" else category.upper()


def fairground_country(country: str) -> str:
    return "uk" if country == "GB" else country.lower()


def _units(cents: int) -> str:
    return f"{cents // 100}.{cents % 100:02}"


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
