"""Asks Stripe for the objects of one kind in one family."""

from urllib.parse import quote

from stripe_gym.errors import InfraError
from stripe_gym.real_stripe.lists import Refused, every
from stripe_gym.real_stripe.partition import Partition, all_of, own_request
from stripe_gym.simulator.clocks.time import CLOCK
from stripe_gym.simulator.messages import Request
from stripe_gym.simulator.store import Json

PATHS = {
    "customer": "/v1/customers",
    "subscription": "/v1/subscriptions",
    "subscription_schedule": "/v1/subscription_schedules",
    "invoice": "/v1/invoices",
    "invoiceitem": "/v1/invoiceitems",
    "credit_note": "/v1/credit_notes",
    "payment_intent": "/v1/payment_intents",
    "setup_intent": "/v1/setup_intents",
    "charge": "/v1/charges",
    "checkout.session": "/v1/checkout/sessions",
    "billing.meter": "/v1/billing/meters",
    "product": "/v1/products",
    "price": "/v1/prices",
    "coupon": "/v1/coupons",
    "promotion_code": "/v1/promotion_codes",
    "tax_rate": "/v1/tax_rates",
    CLOCK: "/v1/test_helpers/test_clocks",
}
KINDS = (*PATHS, "refund", "invoice_payment", "discount")
# What Stripe shows only if it is asked to, and without which the object could not be made again.
INCLUDED = {"price": ["currency_options", "tiers"], "coupon": ["applies_to", "currency_options"]}

_BILLING = {"subscription", "subscription_schedule"}
_PAYING = {*_BILLING, "invoice", "payment_intent"}
# A customer can have an object that no answer has shown only if they have one of these.
_MADE_BY = {
    **dict.fromkeys(("subscription", "invoice", "invoiceitem"), _BILLING),
    **dict.fromkeys(("payment_intent", "charge"), _PAYING),
}


def list_request(partition: Partition, head: str, kind: str) -> Request | None:
    """The list that has the family's objects of that kind, if it can have any."""
    head_kind, held = partition.families.kinds[head], partition.families.held[head]
    if head_kind == "customer" and kind in PATHS and held & {kind, *_MADE_BY.get(kind, ())}:
        status = {"status": "all"} if kind == "subscription" else {}
        return own_request("GET", PATHS[kind], {"customer": head, **status})
    if (head_kind, kind) == ("payment_intent", "charge"):
        return own_request("GET", PATHS[kind], {"payment_intent": head})
    return None


async def read(partition: Partition, head: str, kind: str) -> list[Json]:
    """Newest first."""
    if kind == partition.families.kinds[head]:
        return await _retrieved(partition, kind, [head])
    if request := list_request(partition, head, kind):
        try:
            return await every(partition, request)
        except Refused as refused:
            if await _retrieved(partition, partition.families.kinds[head], [head]):
                raise _unreadable(request, refused.answer.body) from None
        # The customer has been deleted.
        return await _retrieved(partition, kind, partition.families.members(head, kind)[::-1])
    return []


async def read_refunds(partition: Partition, charges: list[Json]) -> list[Json]:
    """Of those charges that are, or have been, refunded."""
    return await _each(partition, "/v1/refunds", "charge", charges)


async def read_payments(partition: Partition, invoices: list[Json]) -> list[Json]:
    return await _each(partition, "/v1/invoice_payments", "invoice", invoices)


async def read_discounts(partition: Partition, subscriptions: list[Json]) -> list[Json]:
    ids = [each["id"] for each in subscriptions if each["discounts"]]
    expanded = await _retrieved(partition, "subscription", ids, ["discounts"])
    return [discount for each in expanded for discount in each["discounts"]]


async def _each(partition: Partition, path: str, name: str, parents: list[Json]) -> list[Json]:
    asked = [own_request("GET", path, {name: each["id"]}) for each in parents]
    try:
        lists = await all_of(every(partition, each) for each in asked)
    except Refused as refused:
        raise _unreadable(asked[0], refused.answer.body) from None
    return [obj for found in lists for obj in found]


async def _retrieved(
    partition: Partition, kind: str, ids: list[str], expand: list[str] | None = None
) -> list[Json]:
    params = {"expand": expand or INCLUDED.get(kind, [])}
    asked = [own_request("GET", f"{PATHS[kind]}/{quote(one, safe='')}", params) for one in ids]
    answers = await all_of(map(partition.send, asked))
    for request, answer in zip(asked, answers, strict=True):
        if answer.status not in (200, 404):
            raise _unreadable(request, answer.body)
    return [each.body for each in answers if each.status == 200 and not each.body.get("deleted")]


def _unreadable(request: Request, answer: Json) -> InfraError:
    return InfraError(f"Stripe refused GET {request.path}: {answer['error'].get('message')}")
