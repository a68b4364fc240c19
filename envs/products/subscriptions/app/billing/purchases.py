"""Invoices that a customer pays at once, to get something."""

from datetime import date

from accounts import cards
from accounts.models import Account
from billing import collection, invoicing, pricing
from billing.lines import Line
from billing.models import OPEN, PAID, PURCHASE, Invoice, Subscription
from core.dates import spoken, today
from core.http import Json
from core.rows import account_ids
from coupons import discounts as coupons  # <feature coupons/>
from disputes import freezing  # <feature disputes/>


def issue(draft: "invoicing.Draft", effect: Json) -> Invoice:
    freezing.check_not_frozen(draft.account)  # <feature disputes/>
    draft.collection = PURCHASE
    draft.effect = effect
    return invoicing.issue(draft)


def pay(invoice: Invoice) -> Invoice:
    _conclude(invoice)
    if invoice.status != PAID:
        raise collection.refusal_for(invoice)
    return invoice


def buy_change(subscription: Subscription, amount: int, what: str, effect: Json) -> Invoice:
    period: tuple[date, date] = (today(), subscription.period_end)
    line = Line("proration", f"{what}, until {spoken(subscription.period_end)}", 1, amount)
    draft = invoicing.Draft(subscription.account, "change", [line], subscription, period)
    draft.discount = coupons.on_change(subscription, amount)  # <feature coupons/>
    return pay(issue(draft, effect))


def price_of_more(subscription: Subscription, **changes: object) -> int:
    return pricing.proration(subscription, pricing.rise(subscription, **changes))


def finish_interrupted(account: Account) -> None:
    for invoice in account.invoices.filter(status=OPEN, collection=PURCHASE):
        _conclude(invoice)


def interrupted() -> set[int]:
    return account_ids(Invoice.objects.filter(status=OPEN, collection=PURCHASE))


def _conclude(invoice: Invoice) -> None:
    if invoice.status == OPEN and cards.has_card(invoice.account):
        collection.charge(invoice)
    if invoice.is_payable:
        collection.withdraw(invoice)
