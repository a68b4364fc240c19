"""What a seed asks for: the business, the names in its code, and which requirements apply."""

import itertools
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from stripe_gym.envs.common.accounts import slug
from stripe_gym.envs.common.exports import ExportStyle
from stripe_gym.envs.common.templates import render_folder, split_data
from stripe_gym.instance import Instance

EXPORT = "exports/bookings.csv"
START = "python app.py"

FEATURES = (
    "discounts",
    "backdating",
    "updates",
    "card_payments",
    "pay_later",
    "retries",
    "repricing",
)
HELD_OUT_PAIR = {"discounts", "repricing"}  # Only `test` has the two together.
_EASY_FEATURES = ("discounts", "backdating", "pay_later")
_RARE_STATUSES = ("cancelled", "written_off", "refunded")
_COLUMNS = ("day", "name", "email", "product", "quantity", "currency", "amount", "status")


class Level(NamedTuple):
    rows: int
    new_rows: int  # In the grader's later export.
    products: int
    currencies: int
    rare_statuses: int
    features: int
    price_rules: tuple[str, ...]


LEVELS = {
    "easy": Level(18, 4, 3, 2, 1, 1, ("flat",)),
    "medium": Level(90, 6, 4, 3, 2, 3, ("latest", "commonest")),
    "hard": Level(100, 8, 5, 4, 3, 5, ("latest", "commonest")),
}


class Product(NamedTuple):
    code: str
    name: str
    dollars: int


@dataclass(frozen=True)
class Spec:
    business: str
    trade: str
    country: str
    difficulty: str
    products: tuple[Product, ...]
    currencies: tuple[str, ...]  # The account's own is first, and a zero-decimal one last.
    price_rule: str
    statuses: tuple[str, ...]
    features: tuple[str, ...]
    days_to_pay: int
    names: dict[str, str]  # Of tables, columns, routes and files.
    wording: dict[str, str]  # The export's headings and statuses.
    columns: tuple[str, ...]
    notes: tuple[str, ...]
    style: ExportStyle

    @classmethod
    def draw(cls, instance: Instance) -> Self:
        rng, level = instance.random("spec"), LEVELS[instance.difficulty]
        data = split_data(__package__, instance.split)
        business = rng.choice(data["businesses"])
        home = business["currency"]
        foreign = [code for code in data["foreign_currencies"] if code != home]
        pool = _EASY_FEATURES if instance.difficulty == "easy" else FEATURES
        combinations = [
            each
            for each in itertools.combinations(pool, level.features)
            if instance.split == "test" or not HELD_OUT_PAIR.issubset(each)
        ]
        features = rng.choice(combinations)
        columns = [*_COLUMNS, "note"]
        columns += ["discount"] * ("discounts" in features)
        columns += ["payment"] * ("card_payments" in features)
        rng.shuffle(columns)
        names = {key: rng.choice(options) for key, options in data["names"].items()}
        return cls(
            business=business["name"],
            trade=business["trade"],
            country=business["country"],
            difficulty=instance.difficulty,
            products=tuple(Product(*p) for p in rng.sample(business["products"], level.products)),
            currencies=(
                home,
                *rng.sample(foreign, level.currencies - 2),
                rng.choice(data["zero_decimal_currencies"]),
            ),
            price_rule=rng.choice(level.price_rules),
            statuses=("paid", "unpaid", *rng.sample(_RARE_STATUSES, level.rare_statuses)),
            features=features,
            days_to_pay=rng.choice([7, 10, 14, 21, 45]),
            names=names | {"database": f"{slug(business['name'].split()[0])}.db"},
            wording={key: rng.choice(options) for key, options in data["wording"].items()},
            columns=("reference", *columns),
            notes=tuple(data["notes"]),
            style=ExportStyle.draw(instance, day_first=business["country"] not in ("US", "CA")),
        )

    @property
    def level(self) -> Level:
        return LEVELS[self.difficulty]

    @property
    def bookings_route(self) -> str:
        return f"{self.names['api']}/{self.names['bookings']}"

    @property
    def products_route(self) -> str:
        return f"{self.names['api']}/products"

    @property
    def context(self) -> dict[str, Any]:
        """What the templates are given."""
        return {"spec": self, "export": EXPORT, "start": START, **self.names}

    def render_folder(self, folder: str, **more: Any) -> dict[str, str]:
        """Its files, with `migration.py` under the name that this seed gives the script."""
        rendered = render_folder(__package__, folder, **self.context, **more)
        renamed = {"migration.py": self.names["script"]}
        return {renamed.get(path, path): text for path, text in rendered.items()}

    def has(self, feature: str) -> bool:
        return feature in self.features

    def migration(self, export: str) -> str:
        return f"python {self.names['script']} {export}"
