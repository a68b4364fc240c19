"""What the environment says about Stripe's test mode: the key, the address and the rate."""

import hashlib
import ipaddress
import os
import re
from typing import NoReturn

from stripe_gym.errors import SetupError

KEY_VARIABLE = "STRIPE_GYM_TEST_KEY"
STAND_IN_VARIABLE = "STRIPE_GYM_STAND_IN"
RATE_VARIABLE = "STRIPE_GYM_TEST_RATE"
STRIPE_URL = "https://api.stripe.com"

_STRIPE_RATE = 25  # Requests a second in test mode. Search allows 20.
_USUAL_RATE = 20
_TEST_KEY = re.compile(r"[sr]k_test_[A-Za-z0-9]{10,247}")
# Stripe's errors show the first and the last characters of a key.
_ECHOED_KEY = re.compile(rb"[sr]k_test_[A-Za-z0-9]*\*+[A-Za-z0-9]*")
_HIDDEN = b"sk_test_***"


class Key:
    """A test key that cannot be printed, pickled or copied by accident."""

    __slots__ = ("_text",)

    def __init__(self, text: str) -> None:
        self._text = text

    def __repr__(self) -> str:
        return f"<the key in {KEY_VARIABLE}>"

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"The key is never stored or sent. Each process reads {KEY_VARIABLE}.")

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(self._text.encode()).hexdigest()[:16]

    def authorization(self) -> str:
        return f"Bearer {self._text}"

    def scrub(self, text: bytes) -> bytes:
        return _ECHOED_KEY.sub(_HIDDEN, text.replace(self._text.encode(), _HIDDEN))


def read_key() -> Key:
    if problem := _key_problem(_pasted_key()):
        raise SetupError(
            f"{KEY_VARIABLE} {problem}. Set it to a key of a Stripe sandbox or of test mode, "
            "which starts with sk_test_ or rk_test_."
        )
    return Key(_pasted_key())


def read_url() -> str:
    """Stripe's address, or that of a stand-in on this machine."""
    given = os.environ.get(STAND_IN_VARIABLE, "").strip()
    if not given:
        return STRIPE_URL
    if match := re.fullmatch(r"http://(localhost|[0-9.]+|\[::1\]):([0-9]{1,5})/?", given):
        host = "127.0.0.1" if match[1] == "localhost" else match[1]
        if _is_loopback(host.strip("[]")) and 0 < int(match[2]) < 2**16:
            return f"http://{host}:{match[2]}"
    raise SetupError(
        f"{STAND_IN_VARIABLE} must be a loopback address with a port, such as "
        "http://127.0.0.1:12111, because the key is sent there."
    )


def read_rate(url: str) -> int:
    """How many requests a second this machine may send."""
    given = os.environ.get(RATE_VARIABLE, "").strip() or str(_USUAL_RATE)
    most = _STRIPE_RATE if url == STRIPE_URL else 10_000
    if not re.fullmatch(r"[0-9]{1,5}", given) or not 1 <= int(given) <= most:
        raise SetupError(f"{RATE_VARIABLE} must be from 1 to {most} requests a second.")
    return int(given)


def _pasted_key() -> str:
    return os.environ.get(KEY_VARIABLE, "").strip(" \t\r\n\"'‘’“”")


def _key_problem(text: str) -> str | None:
    if _TEST_KEY.fullmatch(text):
        return None
    if not text:
        return "is not set"
    if re.search(r"[a-z]k_live_", text):
        return "holds a live key, which is never used"
    if text.startswith("pk_"):
        return "holds a publishable key"
    if text.startswith(("sk_test_", "rk_test_")):
        return "holds a key that is cut short, or has characters that no key has"
    return "does not hold a Stripe key"


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
