"""The rules behind the frames, which hold whatever a browser sends."""

import json
from urllib.parse import urlencode

import pytest

from stripe_gym.simulator import Request
from stripe_gym.simulator.connect.embedded import handle_connect
from stripe_gym.simulator.standalone import Standalone

UNAVAILABLE = "This action is not available"


@pytest.fixture
def post(account):
    def post(name, fields):
        body = urlencode({"key": account.publishable_key, **fields}).encode()
        return json.loads(
            handle_connect([account], Request("POST", f"/v1.0/{name}", body=body)).body
        )

    return post


@pytest.fixture
def open_component(post, secret, seller):
    """Returns a function that submits a form to the component and returns the HTML."""

    def open_component(component="payments", **features):
        token = post("claim", {"secret": secret(seller, component, **features)})["token"]

        def submit(**form):
            fields = {f"form[{name}]": value for name, value in form.items()}
            return post("view", {"token": token, "component": component, **fields})["html"]

        return submit

    return open_component


@pytest.mark.parametrize(
    ("feature", "payment", "action", "button", "outcome"),
    [
        ("refund_management", {}, "refund", "Refund", "Partially refunded"),
        ("capture_payments", {"capture_method": "manual"}, "capture", "Capture", "Succeeded"),
        ("capture_payments", {"capture_method": "manual"}, "cancel", "Cancel payment", "Canceled"),
        ("dispute_management", {"card": "createDispute"}, "counter", "Counter dispute", "Won"),
        ("dispute_management", {"card": "createDispute"}, "accept", "Accept dispute", "Lost"),
    ],
)
def test_each_action_follows_its_feature(
    api, seller, pay, open_component, feature, payment, action, button, outcome
):
    charge = pay(seller, **payment).latest_charge
    form = {"action": action, "payment": charge, "amount": "40", "explanation": "winning_evidence"}
    for dispute in api.disputes.list({}, {"stripe_account": seller}):
        form["dispute"] = dispute.id
    without, allowed = open_component(**{feature: False}), open_component()
    assert f">{button}</button>" not in without(payment=charge)
    assert UNAVAILABLE in without(**form)
    assert f">{button}</button>" in allowed(payment=charge)
    assert f">{outcome}</span>" in allowed(**form)


def test_a_session_reaches_no_other_accounts_payments(api, new_seller, pay, open_component):
    submit = open_component()
    for owner in (None, new_seller("Other")):
        charge = pay(owner, description="Not yours").latest_charge
        assert "Not yours" not in submit() + submit(payment=charge)
        assert UNAVAILABLE in submit(action="refund", payment=charge, amount="1")
        assert api.refunds.list({}, {"stripe_account": owner}).data == []


@pytest.mark.parametrize("amount", ["0", "-1", "1.005", "1e2", "100.01"])
def test_a_bad_amount_refunds_nothing(api, seller, pay, open_component, amount):
    html = open_component()(action="refund", payment=pay(seller).latest_charge, amount=amount)
    assert 'role="alert"' in html
    assert api.refunds.list({}, {"stripe_account": seller}).data == []


def test_destination_charges_are_managed_only_with_their_feature(api, seller, pay, open_component):
    to = {"transfer_data": {"destination": seller}}
    plain = pay(description="Plain", **to).latest_charge
    managed = pay(description="On behalf", on_behalf_of=seller, **to).latest_charge
    limited = open_component()
    assert "2 results" in limited() and "On behalf" not in limited()
    assert UNAVAILABLE in limited(action="refund", payment=managed, amount="5")
    for receipt in api.charges.list({}, {"stripe_account": seller}):
        assert UNAVAILABLE in limited(action="refund", payment=receipt.id, amount="5")

    full = open_component(destination_on_behalf_of_charge_management=True)
    assert "2 results" in full() and "On behalf" in full() and "Plain" not in full()
    assert UNAVAILABLE in full(action="refund", payment=plain, amount="5")
    assert "Refunded $5.00" in full(action="refund", payment=managed, amount="5")
    assert [one.amount_reversed for one in api.transfers.list()] == [500, 0]


def test_the_list_has_pages(seller, api, open_component):
    for amount in range(100, 126):
        params = {"amount": amount, "currency": "usd", "source": "tok_visa"}
        api.charges.create(params, {"stripe_account": seller})
    submit = open_component()
    assert ("$1.00" in submit(), "Next" in submit()) == (False, True)
    assert ("$1.00" in submit(page=1), "Next" in submit(page=1)) == (True, False)


def test_a_payout_needs_its_feature_and_funds(api, seller, pay, open_component):
    pay(seller, card="bypassPending")
    without, allowed = open_component("payouts"), open_component("payouts", standard_payouts=True)
    assert "Pay out" not in without() and UNAVAILABLE in without(action="payout", amount="10")
    assert "more than is available" in allowed(action="payout", amount="97")
    assert "$86.80" in allowed(action="payout", amount="10")
    assert [one.amount for one in api.payouts.list({}, {"stripe_account": seller})] == [1000]


def test_secrets_and_tokens_end(api, account, seller, secret, post):
    def message(name, **fields):
        return post(name, fields)["error"]["message"]

    unused = secret(seller)
    lasting, ended = (post("claim", {"secret": secret(seller)}) for _ in range(2))
    post("logout", ended)
    assert "has ended" in message("view", component="payments", **ended)
    assert "did not return" in message("claim", secret="accs_secret__wrong")
    assert "secret key" in message("claim", secret=unused, key=account.secret_key)
    assert "Invalid publishable" in message("claim", secret=unused, key="pk_test_other")
    assert "unknown parameter" in message("view", **{"defaultFilters[state]": "failed"})
    account.now += 60 * 60
    assert "expired" in message("claim", secret=unused)
    assert "expired" in message("view", component="payments", **lasting)
    api.accounts.delete(seller)
    assert "deleted" in message("view", component="payments", **lasting)


def test_the_standalone_server_has_connect_js():
    server = Standalone("http://127.0.0.1:12111")
    assert b"StripeConnect" in server.respond(Request("GET", "/v1.0/connect.js")).body
    server.respond(Request("GET", "/v1/account", headers={"authorization": "Bearer sk_test_a"}))
    claim = Request("POST", "/v1.0/claim", body=b"key=pk_test_a&secret=wrong")
    assert b"did not return" in server.respond(claim).body
