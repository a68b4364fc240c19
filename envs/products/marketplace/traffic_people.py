"""The sellers, listings and buyers of a live marketplace, who stay from month to month."""

from dataclasses import asdict

from stripe_gym.envs.products.live.traffic import Traffic
from stripe_gym.envs.products.marketplace.business import CATEGORIES
from stripe_gym.envs.products.marketplace.cast import TITLES
from stripe_gym.envs.products.marketplace.scenarios.api import ANYONE
from stripe_gym.envs.products.marketplace.scenarios.expected import Buyer, Listing, Seller
from stripe_gym.envs.products.marketplace.scenarios.grader import MarketGrader, known_seller
from stripe_gym.grading import expect, unless
from stripe_gym.simulator.store import Json

# Sellers are in groups, so that what one habit pays too much never hides what another leaves short.
# `weekly` and `asking` sell what buyers get money back on. Only `asking` ask for payouts.
WEEKLY, ASKING, SAVING, BUSY = GROUPS = "weekly", "asking", "saving", "busy"
FOUNDING, NO_COMMISSION, PRO = "founding", "no commission", "pro"

_OLD_GROUPS = {
    "founding": FOUNDING,
    "agreed_zero": NO_COMMISSION,
    "agreed": WEEKLY,
    "fairground": WEEKLY,
    "in_debt": BUSY,
    "paying_out": SAVING,
}
_STOCK = 9000
_PAYMENTS_A_SELLER, _MOST_NEW_SELLERS = 14, 40
_RETURNING, _MOST_REGULARS = 0.45, 500
_UNTAXED = ("NZ", "AU", "NO")


class Townsfolk(Traffic[MarketGrader]):
    @property
    def shops(self) -> list[Json]:
        shops: list[Json] = self.books.memory.setdefault("shops", [])
        return shops

    def open_shops(self) -> None:
        facts = self.books.facts
        old = [(fact, _OLD_GROUPS[name]) for name, fact in facts["old_sellers"].items()]
        old += zip(facts["sellers"], (ASKING, SAVING, BUSY), strict=True)
        for fact, group in old[len(self.shops) :]:
            self._take_on(fact, group)
        wanted = min(self.plan.payments // _PAYMENTS_A_SELLER, _MOST_NEW_SELLERS)
        for number in range(len(self.shops) - len(old), wanted):
            self.open_shop(NO_COMMISSION if number % 9 == 4 else GROUPS[number % len(GROUPS)])

    def open_shop(self, group: str) -> Seller:
        g, person = self.g, self.newcomer()
        made = g.do(ANYONE, "POST /api/sellers", {"email": person.email, "name": person.name})
        seller = Seller(made["token"], made["id"], person.email)
        seller.account = g.do(seller, "POST /api/seller/onboarding")["stripe_account"]
        self.know(seller.account, person.name, person.email)
        g.verify(seller)
        g.events.send(g.events.take(seller.account))
        if group == NO_COMMISSION:
            g.agree(seller, 0)
        if group in (ASKING, SAVING):
            g.do(seller, "PUT /api/seller/payout-schedule", {"schedule": "manual"})
        self._keep(seller, group, [self.new_listing(seller) for _ in range(3)])
        return seller

    def new_listing(self, seller: Seller, price: int = 0, **fields: int) -> Listing:
        """Never of the category whose sales are final."""
        g, rng = self.g, self.rng
        category = rng.choice([e for e in CATEGORIES if e != g.settings["final_sale_category"]])
        terms: Json = {
            "sku": f"{category.upper()}-{g.word()}",
            "category": category,
            "price": price or rng.randint(1100, 5599),
            "shipping": rng.randint(200, 899),
            "stock": _STOCK,
        } | fields
        body = terms | {"title": rng.choice(TITLES[category])}
        return Listing(seller, **terms, id=g.do(seller, "POST /api/seller/listings", body)["id"])

    def shelves(self, count: int, *groups: str) -> list[list[Listing]]:
        """The listings of so many different sellers."""
        shops = [each for each in self.shops if each["group"] in (groups or GROUPS)]
        expect(unless(len(shops) >= count, "no seller could open a shop"))
        return [_listings(each) for each in self.rng.sample(shops, count)]

    def listing(self, *groups: str) -> Listing:
        """One that can be returned for any reason."""
        final = self.g.settings["final_sale_category"]
        return self.g.pick(self.shelves(1, *groups)[0], lambda each: each.category != final)

    def buyer(self, taxed: bool | None = None) -> Buyer:
        """One who has bought before, or may again."""
        regulars: list[Json] = self.books.memory.setdefault("regulars", [])
        if regulars and self.rng.random() < _RETURNING:
            known = Buyer(**self.rng.choice(regulars))
            if taxed in (None, bool(known.tax_percent)):
                return known
        buyer = self.visitor(taxed)
        regulars[:] = [*regulars[-_MOST_REGULARS:], asdict(buyer)]
        return buyer

    def visitor(self, taxed: bool | None = None) -> Buyer:
        """One who is in no other story."""
        g, person, taxes = self.g, self.newcomer(), self.g.settings["tax_percent"]
        taxed = self.rng.random() < 0.8 if taxed is None else taxed
        country = self.rng.choice([*taxes, *[g.company.country] * 5] if taxed else _UNTAXED)
        body = {"email": person.email, "name": person.name, "country": country}
        made = g.do(ANYONE, "POST /api/buyers", body)
        return Buyer(made["token"], made["id"], person.email, taxes.get(country, 0))

    def old_buyer(self, name: str) -> Buyer:
        fact = self.books.facts["old_buyers"][name]
        self.know(fact["email"], fact["name"], fact["email"])
        tax = self.g.settings["tax_percent"][fact["country"]]
        return Buyer(fact["token"], fact["id"], fact["email"], tax)

    def _take_on(self, fact: Json, group: str) -> None:
        seller = known_seller(fact)
        seller.percent, seller.pays_parcel_fee = fact.get("agreed_percent"), group != FOUNDING
        self.know(seller.account, fact["name"], seller.email)
        names = ("sku", "category", "price", "shipping", "stock", "id")
        listings = [Listing(seller, *map(each.get, names)) for each in fact["listings"].values()]
        for each in listings:
            self.g.do(seller, f"PATCH /api/seller/listings/{each.id}", {"stock": _STOCK})
        self._keep(seller, group, listings)

    def _keep(self, seller: Seller, group: str, listings: list[Listing]) -> None:
        terms = [{k: v for k, v in vars(each).items() if k != "seller"} for each in listings]
        self.shops.append({"group": group, "seller": asdict(seller), "listings": terms})


def _listings(shop: Json) -> list[Listing]:
    seller = Seller(**shop["seller"])
    return [Listing(seller, **each) for each in shop["listings"]]
