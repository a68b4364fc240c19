"""Accounts that are put on one Stripe account, as the SDK sees them."""

import os
import subprocess
import sys

import pytest
import stripe

from stripe_gym.errors import InfraError, SetupError
from stripe_gym.real_stripe import link as links
from stripe_gym.real_stripe.backend import Backend
from stripe_gym.real_stripe.link import StripeLink
from stripe_gym.real_stripe.mirror import Mirror
from stripe_gym.real_stripe.settings import KEY_VARIABLE, STAND_IN_VARIABLE
from stripe_gym.simulator import Account, Profile, Request, handle, sdk_client
from stripe_gym.simulator.script import recording

DAY = 86400
NOW = 1_900_000_000  # Years from Stripe's own date.
CARD = {
    "payment_method": "pm_card_visa",
    "invoice_settings": {"default_payment_method": "pm_card_visa"},
}
PAYMENT = {"currency": "usd", "payment_method": "pm_card_visa", "confirm": True}
PAYMENT["return_url"] = "https://a.test"
MONTHLY = {"currency": "usd", "unit_amount": 900, "recurring": {"interval": "month"}}


def new_account():
    with recording():
        return Account("the same seed", NOW, Profile("Shop"))


@pytest.fixture
def on_stripe(stand_in):
    """Puts an account on the stand-in, and returns its SDK."""
    stand_in(clock_seconds=0.05)

    def put(account=None, start=None):
        account = account or new_account()
        put.links.append(StripeLink(account, start or account))
        return sdk_client(account).v1

    put.links = []
    yield put
    for link in put.links:
        link.close()


def owners_sdk():
    addresses = {"api": os.environ[STAND_IN_VARIABLE]}
    return stripe.StripeClient(os.environ[KEY_VARIABLE], base_addresses=addresses).v1


def subscribe(api, **more):
    price = api.prices.create({**MONTHLY, "product_data": {"name": "Club"}})
    customer = api.customers.create({"email": "a@example.com", **CARD})
    return api.subscriptions.create(
        {"customer": customer.id, "items": [{"price": price.id}]} | more
    )


def ids(listing):
    return [each.id for each in listing.auto_paging_iter()]


def test_the_starting_account_keeps_its_ids_and_dates(on_stripe):
    account = new_account()
    local = sdk_client(account).v1
    made = subscribe(local, discounts=[{"coupon": local.coupons.create({"percent_off": 10}).id}])
    account.now += 70 * DAY  # Further than a clock goes at once.

    def seen(api):
        invoices = api.invoices.list({"subscription": made.id}).data
        charges = api.charges.list({"customer": made.customer}).data
        items = api.subscriptions.retrieve(made.id)["items"].data
        return (
            [
                (each.id, each.number, each.total, each.created, each.test_clock)
                for each in invoices
            ],
            [each.id for each in charges],
            [(each.id, each.price.id, each.current_period_end) for each in items],
            [each.id for each in api.coupons.list().data],
        )

    before = seen(local)
    assert len(before[0]) == 3
    assert seen(on_stripe(account)) == before
    [real] = owners_sdk().subscriptions.search({"query": "status:'active'"}).data
    assert real.id != made.id
    assert real.test_clock


def test_what_is_read_from_the_account_is_stripes(on_stripe):
    api = on_stripe(account := new_account())
    customer = subscribe(api).customer
    assert [each["amount"] for each in account.where("charge", customer=customer)] == [900]
    owners_sdk().customers.balance_transactions.create(
        customer, {"amount": -200, "currency": "usd"}
    )
    account.now += 32 * DAY
    assert [each["amount"] for each in account.where("charge", customer=customer)] == [700, 900]
    api.customers.delete(customer)
    assert (len(list(account.all("charge"))), account.find("customer", customer)) == (2, None)
    with pytest.raises(SetupError, match="only through the API"):
        account.all("dispute")


def test_lists_have_only_ones_own_in_full_pages(on_stripe):
    mine, theirs = on_stripe(), on_stripe()
    makers = {
        "products": lambda api: api.products.create({"name": "Hat"}),
        "coupons": lambda api: api.coupons.create({"percent_off": 5}),
        "customers": lambda api: api.customers.create({"email": "a@example.com"}),
        "payment_intents": lambda api: api.payment_intents.create({"amount": 500, **PAYMENT}),
    }
    for name, make in makers.items():
        own = [make(api).id for api in [theirs, mine] * 5][::-2]
        service = getattr(mine, name)
        first = service.list({"limit": 2})
        assert ([each.id for each in first.data], first.has_more) == (own[:2], True)
        assert ids(first) == own
        newer = service.list({"ending_before": own[3], "limit": 2}).data
        assert [each.id for each in newer] == own[1:3]
        assert ids(service.list({"created": {"gte": NOW, "lt": NOW + 1}})) == own
        assert ids(service.list({"created": {"gt": NOW}})) == []
    assert len(ids(mine.customers.list({"email": "a@example.com"}))) == 5
    assert len(ids(mine.charges.list())) == len(ids(mine.balance_transactions.list())) == 5
    found = mine.payment_intents.search(
        {"query": "amount:500", "limit": 2, "expand": ["total_count"]}
    )
    assert (ids(found), found.total_count) == (own, 5)
    events = mine.events.list({"type": "payment_intent.created", "limit": 2})
    assert [each.data.object.id for each in events.auto_paging_iter()] == own
    assert ids(mine.test_helpers.test_clocks.list()) == []
    with pytest.raises(stripe.InvalidRequestError, match="unknown parameter"):
        mine.customers.list({"colour": "red"})


def test_lists_have_what_is_on_a_hidden_clock_and_not_what_is_on_ones_own(on_stripe):
    mine, theirs = on_stripe(), on_stripe()
    own, _ = subscribe(mine), subscribe(theirs)
    clock = mine.test_helpers.test_clocks.create({"frozen_time": NOW})
    traveller = mine.customers.create({"test_clock": clock.id})
    assert ids(mine.subscriptions.list()) == [own.id]
    assert ids(mine.invoices.list({"status": "paid"})) == [own.latest_invoice]
    assert ids(mine.customers.list()) == [own.customer]
    assert ids(mine.customers.list({"test_clock": clock.id})) == [traveller.id]
    assert mine.customers.retrieve(own.customer, {"expand": ["test_clock"]}).test_clock is None


def test_a_list_can_be_emptied_while_it_is_paged(on_stripe):
    api = on_stripe()
    for _ in range(3):
        api.coupons.create({"percent_off": 5})
    deleted = [
        api.coupons.delete(each.id) for each in api.coupons.list({"limit": 1}).auto_paging_iter()
    ]
    assert (len(deleted), ids(api.coupons.list())) == (3, [])


def test_the_id_of_anothers_object_finds_nothing(on_stripe):
    mine, theirs = on_stripe(), on_stripe()
    other, coupon = subscribe(theirs), theirs.coupons.create({"percent_off": 5})
    event = theirs.events.list().data[0]
    note = mine.customers.create({"description": other.customer, "metadata": {"a": other.id}})
    assert (note.description, note.metadata["a"]) == (other.customer, other.id)
    for attempt in (
        lambda: mine.customers.retrieve(other.customer),
        lambda: mine.subscriptions.cancel(other.id),
        lambda: mine.coupons.retrieve(coupon.id),
        lambda: mine.events.retrieve(event.id),
        lambda: mine.invoices.create({"customer": other.customer, "expand": ["customer"]}),
        lambda: mine.products.list({"starting_after": other["items"].data[0].price.product}),
    ):
        with pytest.raises(stripe.InvalidRequestError, match="No such"):
            attempt()
    assert ids(mine.invoices.search({"query": f"customer:'{other.customer}'"})) == []
    assert theirs.subscriptions.retrieve(other.id).status == "active"


def test_each_has_names_of_its_own(on_stripe):
    for amount, api in ((100, on_stripe()), (200, on_stripe())):
        api.products.create({"id": "gold", "name": "Gold"})
        price = {"product": "gold", "currency": "usd", "unit_amount": amount, "lookup_key": "key"}
        made = api.prices.create(price, {"idempotency_key": "once"})
        assert api.prices.create(price, {"idempotency_key": "once"}).id == made.id
        [found] = api.prices.list({"lookup_keys": ["key"], "expand": ["data.product"]}).data
        assert (found.unit_amount, found.lookup_key, found.product.id) == (amount, "key", "gold")
        assert ids(api.prices.search({"query": "lookup_key:'key'"})) == [made.id]
        api.coupons.create({"id": "HALF", "amount_off": amount, "currency": "usd"})
        with pytest.raises(stripe.InvalidRequestError, match="already exists"):
            api.coupons.create({"id": "HALF", "percent_off": 50})
        api.promotion_codes.create(
            {"code": "HI", "promotion": {"type": "coupon", "coupon": "HALF"}}
        )
        [code] = api.promotion_codes.list({"code": "hi"}).data
        assert api.coupons.retrieve(code.promotion.coupon).amount_off == amount
        meter = {
            "display_name": "Use",
            "event_name": "use",
            "default_aggregation": {"formula": "sum"},
        }
        assert api.billing.meters.create(meter).event_name == "use"
        customers = [api.customers.create({}, {"idempotency_key": "who"}).id for _ in range(2)]
        assert customers[0] == customers[1]
        payload = {"stripe_customer_id": customers[0], "value": "1"}
        api.billing.meter_events.create(
            {"event_name": "use", "identifier": "1", "payload": payload}
        )


def test_an_idempotency_key_lasts_a_day_of_the_episodes(on_stripe):
    api, made = on_stripe(account := new_account()), []
    for wait in (0, DAY - 1, 1):
        account.now += wait
        made.append(api.products.create({"name": "Hat"}, {"idempotency_key": "once"}).id)
    assert made[0] == made[1] != made[2]


@pytest.mark.parametrize(
    ("line", "body", "headers"),
    [
        ("POST /v1/webhook_endpoints", b"url=https://a.test&enabled_events[]=*", {}),
        ("POST /v2/core/event_destinations", b"{}", {}),
        ("POST /v1/payouts", b"amount=100&currency=usd", {}),
        ("POST /v1/accounts", b"", {}),
        ("POST /v1/tax/settings", b"", {}),
        ("POST /v1/files", b"", {}),
        ("GET /v1/account", b"", {}),
        ("GET /v1/balance", b"", {}),
        ("GET /v1/customers", b"", {"stripe-account": "acct_1"}),
        ("POST /v1/payment_intents", b"transfer_data[destination]=acct_1", {}),
    ],
)
def test_what_would_act_on_the_whole_account_is_refused_unsent(relay, line, body, headers):
    link = StripeLink(account := new_account(), account)
    sent, key = len(relay.seen), {"authorization": f"Bearer {account.secret_key}"}
    response = handle(account, Request(*line.split(), "", key | headers, body))
    assert (response.status, len(relay.seen)) == (403, sent)
    assert b'"code": "not_on_shared_account"' in response.body
    link.close()


def test_an_answer_that_an_sdk_would_not_wait_for_is_stripes_fault(on_stripe, monkeypatch):
    api = on_stripe()
    monkeypatch.setattr(links, "_PATIENCE_SECONDS", 0)
    with pytest.raises(stripe.APIError, match="not yours"):
        api.products.list()
    with pytest.raises(InfraError, match="Stripe took over"):
        on_stripe.links[0].check()


def test_only_the_made_up_secret_key_works(on_stripe):
    on_stripe(account := new_account())
    keys = (
        account.secret_key,
        account.publishable_key,
        "sk_test_wrong",
        "",
        os.environ[KEY_VARIABLE],
    )
    asked = (Request("GET", "/v1/products", "", {"authorization": f"Bearer {k}"}) for k in keys)
    assert [handle(account, each).status for each in asked] == [200, 403, 401, 401, 401]


def test_bad_requests_are_the_callers_fault(on_stripe, monkeypatch):
    on_stripe(account := new_account())
    key = {"authorization": f"Bearer {account.secret_key}"}
    for request in (
        Request("POST", "/v1/customers", "", key, b"name=\xff"),
        Request("POST", "/v1/customers", "", key | {"content-type": "application/json"}, b"{}"),
        Request("POST", "/v1/customers", "", key | {"idempotency-key": "\udcff"}),
        Request("POST", "/v2/billing/meter_events", "", key, b"[" * 5000),
        Request("GET", "/v1/customers/%2e%2e%2faccount\udcff", "", key),
        Request("GET", "/v1/products", "limit=many", key),
        Request("GET", "/v1/products", "", key | {"stripe-version": "new"}),
        Request("GET", "/v1/nothing", "", key),
    ):
        assert handle(account, request).status in (400, 404), request
    monkeypatch.setattr(links, "MAX_REQUESTS", 8)
    assert b"at most" in handle(account, Request("GET", "/v1/products", "", key)).body
    on_stripe.links[0].check()


@pytest.mark.parametrize("played_on_stripe", [False, True])
def test_an_agents_catalog_comes_along_to_the_grading(on_stripe, played_on_stripe):
    start = new_account()
    old = sdk_client(start).v1.prices.create({**MONTHLY, "product_data": {"name": "Old"}})
    account = start.copy()
    api = on_stripe(account) if played_on_stripe else sdk_client(account).v1
    api.prices.update(old.id, {"active": False})
    meter = {"display_name": "Use", "event_name": "use", "default_aggregation": {"formula": "sum"}}
    tiers = [{"up_to": 5, "flat_amount": 300}, {"up_to": "inf", "unit_amount_decimal": "1.5"}]
    metered = {"interval": "week", "usage_type": "metered"}
    price = api.prices.create(
        {"currency": "usd", "product": api.products.create({"id": "gold", "name": "Gold"}).id}
        | {"billing_scheme": "tiered", "tiers_mode": "graduated", "tiers": tiers, "lookup_key": "k"}
        | {"recurring": metered | {"meter": api.billing.meters.create(meter).id}}
    )
    api.products.update("gold", {"default_price": price.id, "metadata": {"price": price.id}})
    terms = {"duration": "repeating", "duration_in_months": 2, "applies_to": {"products": ["gold"]}}
    coupon = api.coupons.create({"percent_off": 12.5, **terms})
    code = api.promotion_codes.create({"promotion": {"type": "coupon", "coupon": coupon.id}})

    def seen(api):
        objects = (
            api.prices.retrieve(old.id),
            api.prices.retrieve(price.id, {"expand": ["tiers"]}),
            api.products.retrieve("gold"),
            api.coupons.retrieve(coupon.id, {"expand": ["applies_to"]}),
            api.promotion_codes.retrieve(code.id),
            api.billing.meters.retrieve(price.recurring.meter),
        )
        return [each.to_dict() | {"updated": None} for each in objects]

    left = (Mirror if played_on_stripe else Account).from_json(account.to_json())
    assert seen(on_stripe(left, start)) == seen(api)


def test_a_set_up_that_goes_round_the_api_is_refused(on_stripe, left_on_account):
    account = new_account()
    sdk_client(account).v1.customers.create({})
    account.add({"id": "cus_byHand", "object": "customer"})
    with pytest.raises(SetupError, match="cus_byHand other than through the public API"):
        on_stripe(account)
    assert left_on_account() == {}


def test_closing_removes_ones_own_alone(on_stripe, left_on_account):
    kept = on_stripe().products.create({"name": "Kept"})
    before = left_on_account()
    subscribe(api := on_stripe())
    api.coupons.create({"percent_off": 5})
    on_stripe.links.pop().close()
    assert left_on_account() == before
    assert before["products"] == [kept.id]


KILLED = """
import os
from stripe_gym.real_stripe.link import StripeLink
from stripe_gym.simulator import Account, Profile, Request, handle
from stripe_gym.simulator.script import recording
with recording():
    account = Account("", 1_900_000_000, Profile("Shop"))
StripeLink(account, account)
key = {"authorization": "Bearer " + account.secret_key}
handle(account, Request("POST", "/v1/customers", "", key))
os._exit(0)
"""


def test_the_next_run_cleans_up_after_a_killed_one_and_spares_a_running_one(
    on_stripe, left_on_account
):
    on_stripe().customers.create({})
    running = left_on_account()
    subprocess.run([sys.executable, "-c", KILLED], check=True)
    assert len(left_on_account()["customers"]) == 2
    Backend("stripe").get_ready()
    assert left_on_account() == running
