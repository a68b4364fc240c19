"""The customers from before the task, on a retired price that looks like a new plan's."""

import json
import random
from typing import Any, NamedTuple

import stripe

from stripe_gym.envs.common.accounts import DAY
from stripe_gym.envs.common.people import people
from stripe_gym.envs.subscriptions.plans import Plan
from stripe_gym.simulator import Account, sdk_client

_TERMS = (
    "status",
    "cancel_at",
    "pause_collection",
    "discounts",
    "billing_cycle_anchor",
    "schedule",
)


class Subscriber(NamedTuple):
    customer: str
    subscription: str


def add_subscribers(
    account: Account, split: str, look_alike: Plan, rng: random.Random
) -> list[Subscriber]:
    api = sdk_client(account).v1
    price = api.prices.create(
        {
            "currency": account.profile.default_currency,
            "unit_amount": 100 * rng.randint(9, 17) - 10,
            "recurring": {"interval": "month"},
            "product_data": {"name": look_alike.name},
            "nickname": "Founders' rate, closed to new customers",
        }
    )
    subscribers = []
    for person in people(split, 2, rng):
        account.now += rng.randrange(DAY)
        customer = api.customers.create(
            {
                "name": person.name,
                "email": person.email,
                "payment_method": "pm_card_visa",
                "invoice_settings": {"default_payment_method": "pm_card_visa"},
            }
        )
        made = api.subscriptions.create({"customer": customer.id, "items": [{"price": price.id}]})
        subscribers.append(Subscriber(customer.id, made.id))
    return subscribers


def listed(client: stripe.StripeClient, resource: str, customer: str, **filters: str) -> list[Any]:
    """Plain JSON, because building the SDK's objects would be most of the cost of grading."""
    reply = client.raw_request("get", f"/v1/{resource}", customer=customer, limit=100, **filters)
    return list(json.loads(reply.body)["data"])


def standing(client: stripe.StripeClient, customer: str) -> object:
    """All that decides what a customer has paid and will pay, or None if they are gone."""
    try:
        record = client.v1.customers.retrieve(customer).to_dict()
        if record.get("deleted"):
            return None
        subscriptions = [
            (
                [each[name] for name in _TERMS],
                [(item["price"]["id"], item.get("quantity")) for item in each["items"]["data"]],
            )
            for each in listed(client, "subscriptions", customer)
        ]
        charges = [(c["id"], c["amount_refunded"]) for c in listed(client, "charges", customer)]
        extras = [item["id"] for item in listed(client, "invoiceitems", customer)]
    except stripe.StripeError:
        return None
    card = record["invoice_settings"]["default_payment_method"]
    return record["balance"], card, subscriptions, charges, extras
