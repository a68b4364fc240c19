"""The handbook's rules for orders, refunds and the worker's run, as a random history keeps them."""

from collections import Counter
from dataclasses import dataclass, field
from fractions import Fraction

from stripe_gym.envs.common.accounts import DAY
from stripe_gym.envs.products.marketplace.history_books import Sale, Shop
from stripe_gym.envs.products.marketplace.scenarios.amounts import (
    months_after,
    nearest,
    percent,
    split,
)
from stripe_gym.envs.products.marketplace.scenarios.expected import Listing, Order, Seller
from stripe_gym.envs.products.marketplace.scenarios.grader import Item, MarketGrader

_SUMMARY = """orders collected refunded disputes_lost tax commission buyer_fees seller_fees
    subsidies transferred paid_out""".split()  # noqa: SIM905


@dataclass(eq=False)
class Purchase:
    """What has become of an order."""

    order: Order
    sales: list[Sale]
    refunded: int = 0
    charged_back: int = 0  # The `charged` of its refunds.
    dispute: str = ""  # The id of one that is open or lost.
    disputed_amount: int = 0
    reason: str = ""
    is_lost: bool = False
    is_warned_of: bool = False

    @property
    def left(self) -> int:
        return max(self.order.total - self.refunded, 0)


@dataclass(eq=False)
class Repeat:
    listing: Listing
    first_at: int
    next_at: int
    unseen: list[Order] = field(default_factory=list)  # Due, but their ids are not known yet.


class Model:
    def __init__(self, g: MarketGrader) -> None:
        self.g, self.settings = g, g.settings
        self.totals = Counter(dict.fromkeys(_SUMMARY, 0))
        self.shops = [self._shop(each) for each in range(2)]
        self.buyer = g.buyer(g.rng.choice(("US", "CA", "GB", "JP", "NZ")))
        g.save_card(self.buyer)
        self.purchases: dict[Order, Purchase] = {}
        self.grants: list[list[int]] = []  # Each one's expiry, and what remains of it.
        self.repeat: Repeat | None = None

    def _shop(self, number: int) -> Shop:
        known = self.g.facts["sellers"][number]
        seller = Seller(known["token"], known["id"], known["email"], known["account"])
        names = ("sku", "category", "price", "shipping", "stock", "id")
        listings = [Listing(seller, *map(one.get, names)) for one in known["listings"].values()]
        return Shop(self.g, self.totals, seller, listings)

    @property
    def sales(self) -> list[Sale]:
        return [sale for each in self.purchases.values() for sale in each.sales]

    @property
    def credit(self) -> int:
        return sum(remaining for expiry, remaining in self.grants if expiry > self.g.now)

    def shop_of(self, seller: Seller) -> Shop:
        return next(each for each in self.shops if each.seller is seller)

    def purchase_of(self, sale: Sale) -> Purchase:
        return self.purchases[sale.parcel.order]

    def is_undisputed(self, sale: Sale) -> bool:
        return not self.purchase_of(sale).dispute

    def draft(self, *items: Item, currency: str = "") -> Order:
        order = self.g.draft(*items, buyer=self.buyer, currency=currency)
        for parcel in order.parcels:
            if self.shop_of(parcel.seller).plan_start:
                parcel.fee = 0
                for line in parcel.lines:
                    line.commission_percent -= self.settings["plan_points"]
        return order

    def grant(self, amount: int) -> None:
        self.grants.append([self.g.now + self.g.days("credit_days"), amount])

    def sell(self, order: Order) -> None:
        g, needed = self.g, order.credit
        for grant in (each for each in self.grants if each[0] > g.now):
            part = min(grant[1], needed)
            grant[1], needed = grant[1] - part, needed - part
        g.due_charge(self.buyer.email, order.charged, order.currency)
        order.placed_at = g.now
        purchase = self.purchases[order] = Purchase(order, [])
        for parcel in order.parcels:
            shop = self.shop_of(parcel.seller)
            sale = Sale(parcel, shop, g.days("plan_hold_days" if shop.plan_start else "hold_days"))
            purchase.sales.append(sale)
            shop.sales.append(sale)
            self.totals.update(tax=parcel.tax, commission=parcel.commission + parcel.fee)
        gift = sum(each.companys_discount for each in order.lines)
        self.totals.update(orders=1, collected=order.card_amount, subsidies=gift)
        self.totals.update(buyer_fees=order.service_fee + order.protection_fee)

    def refund(self, sale: Sale, amount: int, to_credit: bool = False) -> None:
        purchase, order = self.purchase_of(sale), sale.parcel.order
        sale.refunded += amount
        purchase.refunded += amount
        to_card = 0 if to_credit else min(amount, order.card_amount - order.to_card)
        self.grant(amount - to_card)
        if to_card:
            order.to_card += to_card
            so_far = nearest(Fraction(order.charged * order.to_card, order.card_amount))
            self.g.due_back(order.payment, so_far - purchase.charged_back, order.currency)
            purchase.charged_back = so_far
            self.totals["refunded"] += to_card

    def refund_in_dashboard(self, purchase: Purchase, charged: int) -> None:
        purchase.charged_back += charged
        amount = purchase.order.at_home(purchase.charged_back) - purchase.order.to_card
        purchase.order.to_card += amount
        purchase.refunded += amount
        self.totals.update(refunded=amount, subsidies=amount)

    def void_label(self, sale: Sale) -> None:
        self.totals["seller_fees"] -= sale.label_price
        sale.shop.credit(sale.label_price)
        sale.label_price = 0

    def _unsell(self, sale: Sale, fee: int) -> None:
        sale.status = "cancelled"
        sale.shop.give_back(sale, sale.parcel.earnings)
        sale.shop.charge_fee(fee)
        self.void_label(sale)
        self.totals["commission"] -= sale.parcel.commission + sale.parcel.fee

    def cancel(self, sale: Sale, has_fee: bool = False) -> None:
        purchase = self.purchase_of(sale)
        self._unsell(sale, self.settings["cancel_fee"] * has_fee)
        is_last = all(each.status == "cancelled" for each in purchase.sales)
        fees = purchase.order.returned_fees * is_last
        self.totals.update(tax=-sale.parcel.tax, buyer_fees=-fees)
        self.refund(sale, min(sale.parcel.total + fees, purchase.left))

    def cancel_unshipped(self, sales: list[Sale]) -> None:
        for sale in sales:
            if sale.status == "paid" and self.is_undisputed(sale):
                self.cancel(sale)

    def refund_units(
        self, sale: Sale, units: list[int], reason: str, is_sellers: bool, to_credit: bool = False
    ) -> None:
        shares = sale.parcel.take_back(units, reason)
        sale.parcel.given_back -= shares.given_back  # It knows of no cut.
        amount = min(shares.refund, sale.left, self.purchase_of(sale).left)
        self.totals["tax"] -= shares.tax
        if is_sellers:
            sale.shop.give_back(sale, max(shares.given_back - (shares.refund - amount), 0))
            self.totals["commission"] -= shares.commission
        else:
            self.totals["subsidies"] += amount
        self.refund(sale, amount, to_credit)

    def approve(self, sale: Sale) -> None:
        asked, sale.asked = sale.asked, None
        if asked:
            self.refund_units(sale, list(asked.quantities), asked.reason, True, sale.wants_credit)
        if asked and asked.reason == "faulty":
            sale.shop.charge_fee(sale.label_price)
            sale.label_price = 0

    def lose(self, purchase: Purchase) -> None:
        purchase.is_lost, company = True, self.g.company
        self.totals["disputes_lost"] += purchase.disputed_amount
        sales = [each for each in purchase.sales if each.status != "cancelled"]
        parts = _split(purchase.disputed_amount, [each.left for each in sales])
        fees = _split(self.settings["dispute_fee"], [each.left * each.is_sent for each in sales])
        is_ours = "fraud_is_ours" in company.rules and purchase.reason == "fraudulent"
        for sale, part, fee in zip(sales, parts, fees, strict=True):
            shop, sale.asked, sale.claim = sale.shop, None, ""
            if not sale.is_sent:
                self._unsell(sale, 0)
            elif not is_ours:
                given = min(part, max(sale.parcel.earnings, 0))
                shop.give_back(sale, given)
                shop.charge_fee(fee)
                least = self.settings["reserve_percent"] * ("reserves" in company.features)
                shop.reserve_percent = max(shop.reserve_percent, least if given else 0)

    def run(self) -> None:
        """What the worker's next run has to do."""
        g, now = self.g, self.g.now
        for sale in self.sales:
            is_late = sale.parcel.order.placed_at + g.days("ship_days") <= now
            if sale.status == "paid" and is_late and self.is_undisputed(sale):
                self.cancel(sale, has_fee=True)
            arrival = sale.parcel.shipped_at + g.days("transit_days")
            if sale.status == "shipped" and arrival <= now:
                sale.status, sale.parcel.delivered_at = "delivered", arrival
        for sale in sorted(self.sales, key=lambda each: each.asked_at):
            if sale.asked_at + g.days("return_answer_days") <= now and self.is_undisputed(sale):
                self.approve(sale)
        if self.repeat and self.repeat.next_at <= now:
            self._order_again(self.repeat)
        for shop in self.shops:
            shop.charge_what_is_due()
            self._release(shop)
            if 0 < shop.next_payout <= now:
                shop.next_payout = (now // DAY + 1) * DAY
                if shop.can_pay_out:
                    shop.pay_out(shop.available, is_asked=False)

    def _order_again(self, repeat: Repeat) -> None:
        dates = (months_after(repeat.first_at, months) for months in range(120))
        repeat.next_at = next(each for each in dates if each > self.g.now)
        if self.shop_of(repeat.listing.seller).is_active:
            order = self.draft(repeat.listing)
            discount = percent(order.net, self.settings["repeat_discount_percent"])
            order.lines[0].companys_discount = discount
            self.sell(order)
            repeat.unseen.append(order)

    def _release(self, shop: Shop) -> None:
        def is_free(sale: Sale) -> bool:
            is_open = not (self.is_undisputed(sale) or self.purchase_of(sale).is_lost)
            return sale.status == "delivered" and not (is_open or sale.asked or sale.claim)

        free = list(filter(is_free, shop.sales)) if shop.is_active else []
        for sale in sorted(free, key=lambda each: each.parcel.delivered_at + each.hold):
            if not sale.is_released and sale.parcel.delivered_at + sale.hold <= self.g.now:
                shop.release(sale)
        for sale in sorted(free, key=lambda e: (e.reserve_at, e.parcel.delivered_at + e.hold)):
            if sale.reserve_at <= self.g.now:
                shop.release_reserve(sale)


def _split(amount: int, weights: list[int]) -> list[int]:
    return split(amount, weights) if any(weights) else weights
