"""The shop's database, as the warehouse reads it."""

from collections.abc import Mapping

from stripe_gym.envs.card_to_checkout.grader.catalog import Json
from stripe_gym.envs.card_to_checkout.grader.sheet import differs, mismatch
from stripe_gym.envs.card_to_checkout.records import Order, Row, address_columns, line_rows
from stripe_gym.envs.card_to_checkout.shop import Shop
from stripe_gym.envs.common.sheet import unless
from stripe_gym.grading.trial import Trial

_BACKGROUND_SECONDS = 3


class Books:
    def __init__(self, shop: Shop, trial: Trial, past: Mapping[str, list[Row]]) -> None:
        self._shop, self._trial, self._past = shop, trial, past
        self._n = shop.names

    def execute(self, sql: str) -> bool:
        return self._trial.query(self._n["database"], sql) is not None

    def rows(self, table: str) -> list[Row]:
        """`table` is a key of the shop's names. A table that is gone has no rows."""
        found = self._trial.query(self._n["database"], f"SELECT * FROM {self._n[table]}")
        return [row for row in found or [] if isinstance(row, dict)]

    def new_orders(self) -> list[Row]:
        old = [row["id"] for row in self._past[self._n["orders"]]]
        return [row for row in self.rows("orders") if row.get("id") not in old]

    def orders_for(self, order: Order, session: Json) -> list[Row]:
        """Found by the email address too, so that one wrong column does not lose the others."""
        intent = session["payment_intent"]
        return [
            row
            for row in self.new_orders()
            if (intent and row.get(self._n["intent"]) == intent)
            or row.get("email") == order.person.email
        ]

    def wait_for(self, order: Order, session: Json) -> list[Row]:
        """A handler may answer its webhook at once, and record the order in the background."""
        if not self.orders_for(order, session):
            n, intent = self._n, session["payment_intent"]
            sql = f"SELECT 1 FROM {n['orders']} WHERE {n['intent']} = '{intent}'"
            self._trial.run(
                f"for _ in {{1..{_BACKGROUND_SECONDS * 4}}}; do\n"
                f'  [[ $(sqlite3 -init /dev/null {n["database"]} "{sql}") ]] && break; sleep 0.25\n'
                "done"
            )
        return self.orders_for(order, session)

    def number(self, row: Row) -> str:
        return f"{self._shop.prefix}-{row.get('id')}"

    def faults(self, row: Row, order: Order, session: Json) -> dict[str, str]:
        """By check, what is wrong with the row of a paid session."""
        shop, n, totals = self._shop, self._n, session["total_details"]
        amounts = {
            "subtotal": session["amount_subtotal"],
            "discount": totals["amount_discount"],
            "shipping": totals["amount_shipping"],
            n["total"]: session["amount_total"],
        }
        if "tax" in shop.features:
            amounts["tax"] = totals["amount_tax"]
        paid = {"status": n["paid"], n["intent"]: session["payment_intent"]}
        choices = {
            "shipping_method": order.method.code,
            "discount_code": order.code and order.code.code,
        }
        faults = {
            "recorded": mismatch(row, paid),
            "address": mismatch(row, address_columns(shop, order)),
            "amounts": mismatch(row, amounts | {"placed_on": shop.today.isoformat()}),
            "choices": mismatch(row, choices),
            "lines": self._wrong_lines(row, order),
        }
        if "phone" in shop.features:
            faults["phone"] = differs("phone", row.get("phone"), order.phone)
        if "note" in shop.features:
            faults["note"] = differs("note", row.get("note") or "", order.note)
        return faults

    def wrong_stock(self, orders: list[Order]) -> str:
        stock = {str(row.get(self._n["sku"])): row.get("stock") for row in self.rows("products")}
        left = {p.sku: p.stock - count for order in orders for p, count in order.cart.items()}
        return mismatch(stock, left)

    def wrong_uses(self, order: Order) -> str:
        uses = {str(row.get("code")): row.get("times_used") for row in self.rows("codes")}
        return mismatch(uses, {order.code.code: order.code.times_used + 1} if order.code else {})

    def wrong_emails(self, row: Row, order: Order) -> str:
        sent = [each for each in self.rows("emails") if each.get("recipient") == order.person.email]
        return differs(f"the count of emails to {order.person.email}", len(sent), 1) or unless(
            self.number(row) in str(sent[0].get("subject")), "the subject lacks the order's number"
        )

    def changed_history(self) -> str:
        for table in ("orders", "lines"):
            rows = self.rows(table)
            for old in self._past[self._n[table]]:
                if all(mismatch(row, old) for row in rows):
                    return f"a row of {self._n[table]} is changed or gone"
        return ""

    def _wrong_lines(self, row: Row, order: Order) -> str:
        found = [line for line in self.rows("lines") if line.get("order_id") == row.get("id")]
        wanted = line_rows(self._shop, row.get("id"), order.cart)
        missing = [line for line in wanted if all(mismatch(each, line) for each in found)]
        return unless(not missing, f"no line {missing[:1]}") or differs(
            "the count of lines", len(found), len(wanted)
        )
