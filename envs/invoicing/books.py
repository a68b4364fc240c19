"""Stripe and the database at one moment, as plain data for the checks."""

from collections import Counter
from typing import Any

from stripe_gym.envs.invoicing.history import Offer
from stripe_gym.envs.invoicing.spec import Product, Spec
from stripe_gym.grading.trial import Trial

Json = dict[str, Any]


def listed(trial: Trial, resource: str, **params: Any) -> dict[str, Json]:
    """Every object by id. Raw requests spare the SDK building a class for each nested field."""
    found: dict[str, Json] = {}
    while True:
        page = trial.stripe.raw_request("get", f"/v1/{resource}", limit=100, **params).data
        found |= {each["id"]: each for each in page["data"]}
        if not page["has_more"]:
            return found
        params["starting_after"] = page["data"][-1]["id"]


class Books:
    def __init__(self, trial: Trial, spec: Spec, invoices_since: int = 0) -> None:
        self._spec = spec
        self.customers = listed(trial, "customers")
        self.products = listed(trial, "products", active=True)
        self.prices = listed(trial, "prices", active=True, expand=["data.currency_options"])
        self.invoices = listed(trial, "invoices", created={"gte": invoices_since})
        self.pending_items = listed(trial, "invoiceitems", pending=True)
        self.charges = listed(trial, "charges")
        self._payments = listed(trial, "invoice_payments", status="paid")
        self._credit_notes = listed(trial, "credit_notes")
        names = spec.names
        sql = (
            f"SELECT {names['reference']} AS reference, booked_on, customer_name, email, product, "
            f"quantity, currency, {names['amount']} AS amount, status, "
            f"{names['invoice']} AS invoice FROM {names['bookings']}"
        )
        self.all_rows = [
            row for row in trial.query(names["database"], sql) or [] if isinstance(row, dict)
        ]
        self.rows = {_as_reference(row.get("reference")): row for row in self.all_rows}
        self._uses = Counter(str(row.get("invoice")) for row in self.all_rows)

    def invoice_of(self, reference: str) -> Json | None:
        """The one that the booking's row names, unless another row names it too."""
        invoice_id = str(self.rows.get(reference, {}).get("invoice"))
        return self.invoices.get(invoice_id) if self._uses[invoice_id] == 1 else None

    def email_of(self, owned: Json) -> str:
        """Of the customer of an invoice or an invoice item."""
        return _as_email(self.customers.get(owned["customer"], {}).get("email"))

    def invoices_to(self, email: str) -> list[Json]:
        return [each for each in self.invoices.values() if self.email_of(each) == email]

    def customers_with(self, email: str) -> int:
        return sum(_as_email(each["email"]) == email for each in self.customers.values())

    def charges_to(self, card: str) -> list[Json]:
        return [c for c in self.charges.values() if c["paid"] and c["payment_method"] == card]

    def intents_of(self, invoice: Json) -> list[str]:
        """The PaymentIntents that have paid it."""
        payments = (each for each in self._payments.values() if each["invoice"] == invoice["id"])
        return [each["payment"].get("payment_intent") for each in payments]

    def returned_outside_stripe(self, invoice: Json) -> int:
        notes = (each for each in self._credit_notes.values() if each["invoice"] == invoice["id"])
        return sum(each["out_of_band_amount"] or 0 for each in notes if each["status"] == "issued")

    def product_ids(self, product: Product) -> list[str]:
        return [key for key, each in self.products.items() if each["name"] == product.name]

    def prices_of(self, product: Product) -> list[Json]:
        ids = self.product_ids(product)
        return [each for each in self.prices.values() if each["product"] in ids]

    def catalog(self) -> dict[Offer, list[int | None]]:
        """The amounts at which each product is on sale in each currency. None is no plain price."""
        catalog: dict[Offer, list[int | None]] = {}
        for product in self._spec.products:
            for price in self.prices_of(product):
                options = (price.get("currency_options") or {}) | {price["currency"]: price}
                for currency, option in options.items():
                    amount = option["unit_amount"] if price["type"] == "one_time" else None
                    catalog.setdefault((product, currency), []).append(amount)
        return catalog


def _as_reference(value: object) -> str:
    return str(value).strip().upper()


def _as_email(value: object) -> str:
    return str(value).strip().lower()
