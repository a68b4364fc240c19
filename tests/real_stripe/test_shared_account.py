import pytest
import stripe

from stripe_gym.errors import SetupError
from stripe_gym.host import runtime
from stripe_gym.real_stripe.clean_up import Made
from stripe_gym.real_stripe.connection import Connection
from stripe_gym.real_stripe.other_data import METADATA_MARK, other_data, require_no_other_data
from stripe_gym.real_stripe.sdk import sdk_client

CARD = {
    "payment_method": "pm_card_visa",
    "invoice_settings": {"default_payment_method": "pm_card_visa"},
}
HOOK = {"url": "https://example.com/hook", "enabled_events": ["*"]}
MONTHLY = {"currency": "usd", "unit_amount": 900, "recurring": {"interval": "month"}}
OFF_SITE = {"enabled": True, "allow_redirects": "never"}
PAYMENT = {"amount": 500, "currency": "usd", "automatic_payment_methods": OFF_SITE}


@pytest.fixture
def made():
    return Made()


@pytest.fixture
def v1(connection, made):
    def send(request):
        response = connection.send(request)
        made.note(request, response)
        return response

    return sdk_client(send).v1


def fill(v1):
    clock = v1.test_helpers.test_clocks.create({"frozen_time": 1_800_000_000})
    price = v1.prices.create({**MONTHLY, "product_data": {"name": "Club"}, "lookup_key": "club"})
    v1.products.create({"name": "Gym", "default_price_data": MONTHLY})
    v1.coupons.create({"id": "half off", "percent_off": 50})
    v1.webhook_endpoints.create({**HOOK, "metadata": {METADATA_MARK: "1"}})
    for on_clock in ({}, {"test_clock": clock.id}):
        customer = v1.customers.create({**CARD, **on_clock})
        v1.subscriptions.create({"customer": customer.id, "items": [{"price": price.id}]})
    v1.payment_intents.create({**PAYMENT, "payment_method": "pm_card_visa", "confirm": True})
    with pytest.raises(stripe.CardError):
        declined = {"payment_method": "pm_card_chargeDeclined", "confirm": True}
        v1.payment_intents.create({**PAYMENT, **declined})


def test_our_objects_are_not_other_data_before_or_after_clean_up(connection, v1, made):
    fill(v1)
    assert other_data(connection) == []
    assert runtime.run(made.clean_up(connection)) == []
    assert other_data(connection) == []
    for service in (v1.customers, v1.coupons, v1.webhook_endpoints, v1.test_helpers.test_clocks):
        assert not service.list().data
    assert not v1.products.list({"active": True}).data
    assert not v1.prices.list({"active": True}).data
    assert {one.status for one in v1.payment_intents.list().data} == {"succeeded", "canceled"}
    fill(v1)  # The coupon's id and the lookup key are free again.


def test_other_data_is_named_and_never_cleaned_up(connection, v1, made, someone_else):
    customer = someone_else.customers.create()
    product = someone_else.products.create({"name": "Theirs"})
    hook = someone_else.webhook_endpoints.create(HOOK)
    payment = someone_else.payment_intents.create(PAYMENT)
    fill(v1)
    v1.customers.update(customer.id, {"name": "Changed"})
    v1.prices.create({**MONTHLY, "product": product.id})
    theirs = [f"{one.object} {one.id}" for one in (customer, product, hook, payment)]
    assert other_data(connection) == theirs
    runtime.run(made.clean_up(connection))
    with pytest.raises(SetupError, match=f"{', '.join(theirs)}. Use .* or insist"):
        require_no_other_data(connection, "insist")


def test_clean_up_says_what_an_outage_left(v1, made, scripted):
    customer = v1.customers.create()
    scripted(lambda _: (500, {"error": {}}, {"Stripe-Should-Retry": "false"}))
    with Connection() as broken:
        [left] = runtime.run(made.clean_up(broken))
    assert customer.id in left
    assert "HTTP 500" in left
