import pickle

import pytest

from stripe_gym.errors import SetupError
from stripe_gym.real_stripe import settings

SECRET = "51Abcdefghij0123456789"


@pytest.mark.parametrize(
    "pasted", ["sk_test_{}", "rk_test_{}\n", '"sk_test_{}"', " 'sk_test_{}'\r\n"]
)
def test_a_test_key_is_taken_as_it_was_pasted(monkeypatch, pasted):
    monkeypatch.setenv(settings.KEY_VARIABLE, pasted.format(SECRET))
    key = settings.read_key()
    assert key.authorization()[8:] == f"k_test_{SECRET}"
    assert SECRET not in f"{key} {key!r}"
    with pytest.raises(TypeError, match="never stored"):
        pickle.dumps(key)


@pytest.mark.parametrize(
    ("pasted", "problem"),
    [
        ("", "is not set"),
        ("sk_live_{}", "a live key"),
        ('"rk_live_{}"\n', "a live key"),
        ("sk_test_{}\nsk_live_0123456789", "a live key"),
        ("pk_test_{}", "a publishable key"),
        ("sk_test_{}...", "cut short"),
        ("whsec_{}", "not hold a Stripe key"),
    ],
)
def test_any_other_key_is_refused_and_not_shown(monkeypatch, pasted, problem):
    monkeypatch.setenv("STRIPE_API_KEY", f"sk_test_{SECRET}")
    monkeypatch.setenv(settings.KEY_VARIABLE, pasted.format(SECRET))
    with pytest.raises(SetupError, match=problem) as caught:
        settings.read_key()
    assert SECRET[-4:] not in str(caught.value)


@pytest.mark.parametrize(
    "url",
    [
        "http://example.com:80",
        "http://192.0.2.1:12111",
        "http://127.0.0.1.example.com:80",
        "http://127.0.0.1:80@example.com",
        "http://127.0.0.1:99999",
        "127.0.0.1:12111",
    ],
)
def test_a_stand_in_must_be_on_loopback(monkeypatch, url):
    monkeypatch.setenv(settings.STAND_IN_VARIABLE, url)
    with pytest.raises(SetupError, match="loopback"):
        settings.read_url()


def test_the_address_is_stripes_unless_a_stand_in_is_named(monkeypatch):
    assert settings.read_url() == "https://api.stripe.com"
    monkeypatch.setenv(settings.STAND_IN_VARIABLE, "http://localhost:12111/")
    assert settings.read_url() == "http://127.0.0.1:12111"


def test_only_a_stand_in_can_be_asked_faster_than_stripe_allows(monkeypatch):
    assert settings.read_rate(settings.STRIPE_URL) == 20
    monkeypatch.setenv(settings.RATE_VARIABLE, "26")
    assert settings.read_rate("http://127.0.0.1:12111") == 26
    with pytest.raises(SetupError, match="from 1 to 25"):
        settings.read_rate(settings.STRIPE_URL)
