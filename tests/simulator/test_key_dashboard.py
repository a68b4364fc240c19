import json

import pytest

from stripe_gym.simulator import Account, Profile, create_restricted_key, handle
from stripe_gym.simulator.api.dashboard import KEYS_PATH, handle_keys
from stripe_gym.simulator.messages import Request


@pytest.fixture
def account():
    return Account("keys", 1_800_000_000, Profile("Example Shop"))


def save(account, body, key=None):
    headers = {"authorization": f"Bearer {key or account.secret_key}"}
    content = body if isinstance(body, bytes) else json.dumps(body).encode()
    return handle_keys(account, Request("POST", KEYS_PATH, headers=headers, body=content))


def list_customers(account, key):
    headers = {"authorization": f"Bearer {key}"}
    return handle(account, Request("GET", "/v1/customers", headers=headers)).status


def test_a_key_is_made_and_then_edited_in_place(account):
    key = json.loads(save(account, {"permissions": {"customer": "read"}}).body)["key"]
    assert list_customers(account, key) == 200
    assert json.loads(save(account, {"key": key, "connect": {"customer": "read"}}).body) == {
        "key": key
    }
    assert list_customers(account, key) == 403


@pytest.mark.parametrize(
    "body", [b"{", [], {"permissions": None}, {"connect": {"x": "read"}}, {"connect": {"plan": []}}]
)
def test_malformed_permissions_make_no_key(account, body):
    assert (save(account, body).status, account.restricted_keys) == (400, {})


def test_only_the_secret_key_makes_keys(account):
    keys = [create_restricted_key(account, {}), account.publishable_key, "sk_test_other"]
    assert [save(account, {}, key).status for key in keys] == [403, 403, 401]


def test_the_log_has_what_was_asked_of_a_restricted_key(account):
    key = create_restricted_key(account, {})
    list_customers(account, key)
    list_customers(account, account.secret_key)
    log = Account.from_json(account.to_json()).request_log
    assert [(call.restricted_key, call.permissions) for call in log] == [
        (key, "customer:read"),
        ("", ""),
    ]
