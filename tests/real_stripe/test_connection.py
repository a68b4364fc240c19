import asyncio
import json
import os
import subprocess
import sys
import time

import pytest
import stripe

from stripe_gym.errors import InfraError
from stripe_gym.host import runtime
from stripe_gym.real_stripe import connection as connection_module
from stripe_gym.real_stripe.connection import Connection, KeyRefused
from stripe_gym.real_stripe.pace import Pace
from stripe_gym.real_stripe.sdk import sdk_client
from stripe_gym.real_stripe.settings import KEY_VARIABLE
from stripe_gym.simulator import Request

OK = (200, {"id": "cus_1"}, {})
CREATE = Request("POST", "/v1/customers")
START = 1_800_000_000


def error(status, headers=None, **fields):
    return status, {"error": fields}, headers or {}


@pytest.fixture
def answering(scripted, monkeypatch):
    """Sends a request to a server that gives these answers in turn, and then the last again."""
    monkeypatch.setattr(connection_module, "_FIRST_PAUSE_SECONDS", 0.001)

    def send(request, *answers, **options):
        left = list(answers)
        send.seen = scripted(lambda _: left.pop(0) if left[1:] else left[0])
        with Connection(**options) as connection:
            return connection.send(request)

    return send


def test_only_the_allowed_headers_pass_and_the_request_names_no_host(answering, monkeypatch):
    monkeypatch.setenv("http_proxy", "http://127.0.0.1:1")
    headers = {"authorization": "Bearer x", "stripe-gym-now": "1", "stripe-version": "2024-06-20"}
    request = Request("GET", "/v1/customers/a%2Fb", "limit=1", headers, host="example.com")
    response = answering(request, (200, {}, {"Set-Cookie": "a=b", "Request-Id": "req_1"}))
    [(_, path, sent)] = answering.seen
    assert path == "/v1/customers/a%2Fb?limit=1"
    assert sent["Authorization"] == f"Bearer {os.environ[KEY_VARIABLE]}"
    assert (sent["Stripe-Version"], sent["Stripe-Gym-Now"]) == ("2024-06-20", None)
    assert sent["Host"].startswith("127.0.0.1:")
    assert response.headers == {"Request-Id": "req_1"}


@pytest.mark.parametrize(
    "request_",
    [
        Request("GET", "@example.com/v1/customers"),
        Request("GET", "/v1/../oauth/token"),
        Request("GET", "/v1/customers", "a=b c"),
        Request("PUT", "/v1/customers"),
        Request("POST", "/v1/customers", headers={"idempotency-key": "a\r\nb: c"}),
    ],
)
def test_what_is_no_api_request_is_not_sent(answering, request_):
    assert answering(request_, OK).status in (400, 404)
    assert not answering.seen


def test_a_redirect_is_not_followed(answering):
    with pytest.raises(InfraError, match="HTTP 307"):
        answering(CREATE, (307, {}, {"Location": "/v1/other"}), OK)
    assert len(answering.seen) == 1


def test_no_part_of_the_key_comes_back(answering):
    echo = "The key sk_test_0123456789wxyz, or 'sk_test_01********wxyz', has no access"
    assert b"wxyz" not in answering(CREATE, error(403, message=echo)).body
    with pytest.raises(KeyRefused, match=r"provided: sk_test_\*\*\*$"):
        answering(CREATE, error(401, message="Invalid API Key provided: sk_test_**********wxyz"))


def test_every_repeat_of_a_write_has_the_same_idempotency_key(answering):
    failures = [error(429, code="lock_timeout"), None, error(409, code="idempotency_key_in_use")]
    assert answering(CREATE, *failures, error(503), OK).status == 200
    keys = [headers["Idempotency-Key"] for _, _, headers in answering.seen]
    assert keys[0]
    assert keys == keys[:1] * 5


@pytest.mark.parametrize(
    ("answer", "tries"), [(None, 6), (error(500, {"Stripe-Should-Retry": "false"}), 1)]
)
def test_an_outage_is_an_error_of_ours(answering, answer, tries):
    with pytest.raises(InfraError, match="did not answer POST /v1/customers") as caught:
        answering(CREATE, answer)
    assert len(answering.seen) == tries
    assert caught.value.__context__ is None


def test_a_rate_limit_that_never_lifts_is_an_error_of_ours(answering):
    with pytest.raises(InfraError, match="HTTP 429"):
        answering(CREATE, error(429, code="rate_limit"), retry_seconds=0.1)


def test_a_lost_answer_to_a_delete_is_not_passed_off_as_a_missing_object(answering):
    with pytest.raises(InfraError, match="lost the answer"):
        answering(Request("DELETE", "/v1/coupons/a"), error(502), error(404))


def test_the_callers_idempotency_keys_work_and_come_back_as_given(connection):
    v1 = sdk_client(connection.send).v1
    for key in ("k" * 255, "order-1"):
        first, second = (v1.customers.create({}, {"idempotency_key": key}) for _ in range(2))
        assert first.id == second.id
    assert v1.events.list().data[0].request.idempotency_key == "order-1"
    with pytest.raises(stripe.IdempotencyError):
        v1.customers.create({}, {"idempotency_key": "k" * 256})


def test_an_advance_is_answered_once_the_clock_is_ready(connection):
    clocks = sdk_client(connection.send).v1.test_helpers.test_clocks
    clock = clocks.create({"frozen_time": START})
    assert clocks.advance(clock.id, {"frozen_time": START + 60}).status == "advancing"
    ready = clocks.retrieve(clock.id)
    assert (ready.status, ready.frozen_time) == ("ready", START + 60)


def test_a_slow_clock_refuses_writes_and_has_a_deadline(stand_in):
    stand_in(rate_limit=5, clock_seconds=3600)
    with Connection(clock_seconds=0) as connection:
        v1 = sdk_client(connection.send).v1
        clock = v1.test_helpers.test_clocks.create({"frozen_time": START})
        customer = v1.customers.create({"test_clock": clock.id})
        with pytest.raises(InfraError, match="had not advanced"):
            v1.test_helpers.test_clocks.advance(clock.id, {"frozen_time": START + 60})
        with pytest.raises(InfraError, match="429, Test clock advancement underway"):
            v1.customers.update(customer.id, {"name": "Late"})
        [listed] = v1.test_helpers.test_clocks.list().data
        assert (listed.status, listed.frozen_time) == ("advancing", START)
        assert v1.customers.create().test_clock is None


def test_the_stand_in_limits_the_rate_and_the_connection_outlasts_that(stand_in):
    url = stand_in(rate_limit=5, clock_seconds=3600)

    async def burst():
        return await asyncio.gather(*(connection.forward(CREATE) for _ in range(8)))

    with Connection() as connection:
        assert len({json.loads(one.body)["id"] for one in runtime.run(burst())}) == 8
        assert len(sdk_client(connection.send).v1.customers.list().data) == 8
    plain = stripe.StripeClient(os.environ[KEY_VARIABLE], base_addresses={"api": url})
    with pytest.raises(stripe.RateLimitError) as caught:
        for _ in range(100):
            plain.v1.balance.retrieve()
    assert caught.value.error.code == "rate_limit"
    assert caught.value.headers["Stripe-Rate-Limited-Reason"] == "global-rate"


def test_processes_take_their_turns_from_one_queue(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    began = time.time()
    code = "from stripe_gym.real_stripe.pace import Pace\n"
    code += "for _ in range(50): Pace('key', 1)._take_turn()"
    subprocess.run([sys.executable, "-c", code], check=True)
    assert Pace("key", 1)._take_turn() >= 50 - (time.time() - began)
    assert Pace("another key", 1)._take_turn() == 0
