import gzip
import json
import os
import re
from functools import partial

import pytest
from typer.testing import CliRunner

from stripe_gym.cli import app
from stripe_gym.real_stripe import connection as connection_module
from stripe_gym.real_stripe.settings import KEY_VARIABLE
from stripe_gym.real_stripe.tour import AREAS
from stripe_gym.simulator import Request
from stripe_gym.simulator.standalone import Standalone

NO_CONNECT = "You can only create new accounts if you've signed up for Connect."


def compare(*arguments):
    result = CliRunner().invoke(app, ["compare", *map(str, arguments)], catch_exceptions=False)
    assert os.environ.get(KEY_VARIABLE, "no key")[-10:] not in result.output
    return result.exit_code, result.output


def saved(file):
    with gzip.open(file, "rt") as lines:
        return {scenario["name"]: scenario["steps"] for scenario in map(json.loads, lines)}


@pytest.fixture
def unlike(scripted, monkeypatch):
    """A stand-in on which `change` edits each object, and `instead` answers some requests."""
    monkeypatch.setenv("STRIPE_GYM_TEST_RATE", "1000")
    simulator = Standalone("http://127.0.0.1:1")

    def answer(change, instead, handler):
        path, _, query = handler.path.partition("?")
        if given := instead(f"{handler.command} {path}"):
            return *given, {}
        headers = {name.lower(): value for name, value in handler.headers.items()}
        response = simulator.respond(Request(handler.command, path, query, headers, handler.body))
        body = json.loads(response.body, object_hook=lambda obj: obj | (change(obj) or {}))
        return response.status, body, response.headers

    return lambda change=lambda _: None, instead={}.get: scripted(partial(answer, change, instead))


def test_a_slow_and_strict_stand_in_has_no_differences_and_is_left_clean(
    connection, someone_else, tmp_path
):
    status, output = compare("--save", tmp_path / "tour.gz")
    assert status == 0, output
    assert re.findall(r"^(\S+) +no differences in \d+ requests$", output, re.M) == list(AREAS)
    assert "clean up" not in output
    for service in ("customers", "coupons", "accounts", "webhook_endpoints"):
        assert not getattr(someone_else, service).list().data
    for service in ("products", "prices", "tax_rates", "payment_links", "promotion_codes"):
        assert not getattr(someone_else, service).list({"active": True}).data
    assert {name.partition("/")[0] for name in saved(tmp_path / "tour.gz")} == set(AREAS) - {"v2"}
    assert compare("tax", "catalog", "events")[0] == 0  # What stays is in no one's way.


def test_each_kind_of_difference_is_reported_once(unlike):
    def change(obj):
        if obj.get("object") == "refund" and obj["reason"]:
            return {"reason": "fraudulent", "novelty": 1, "created": obj["created"] + 3600}
        if obj.get("object") == "charge":
            del obj["paid"]
            return {"payment_intent": "pi_3SomeOtherPayment0123456"}
        if obj.get("code") == "charge_already_refunded":
            return {"code": "other_code", "param": "charge", "message": "Other words."}
        return None

    unlike(change, lambda line: line.endswith("/cancel") and (404, {"error": {"code": "gone"}}))
    status, output = compare("refunds")
    found = re.findall(r"^  (.+?), at .*\n +Stripe: +(.*)\n +simulator: (.*)", output, re.M)
    shown = {field: sides for field, *sides in found}
    assert status == 1
    assert int(shown["refund.created"][0]) - int(shown.pop("refund.created")[1]) > 3000
    assert shown.pop("HTTP status")[0] == "404 (gone)"
    assert shown == {
        "refund.reason": ['"fraudulent"', '"duplicate"'],
        "refund.novelty": ["1", "no such field"],
        "charge.paid": ["no such field", "true"],
        "charge.payment_intent": ['"pi_…", another object', '"pi_…"'],
        "error.code": ['"other_code"', '"charge_already_refunded"'],
        "error.param": ['"charge"', "no such field"],
    }
    assert 'refund.reason, at POST /v1/refunds in "refunds", and 2 more times' in output
    assert "8 differences in 13 requests." in output


def test_a_refusal_ends_its_scenario_and_the_others_go_on(unlike):
    unlike(instead={"POST /v1/plans": (400, {"error": {"message": "No plans."}})}.get)
    status, output = compare("catalog")
    assert status == 1
    assert "Stripe:    400 (No plans.)\n    simulator: 200" in output
    assert '"products" did not finish. POST /v1/plans was refused: No plans.' in output
    assert "1 difference in 26 requests" in output


def test_an_area_that_the_account_lacks_is_no_difference_and_no_success(unlike):
    refusal = (400, {"error": {"message": NO_CONNECT}})
    lacking = "The provided key does not have the required permissions for this endpoint."
    unlike(
        lambda obj: obj.get("object") == "tax.settings" and {"status": "pending"},
        {
            "GET /v1/accounts": refusal,
            "POST /v1/accounts": refusal,
            "POST /v1/billing_portal/configurations": (403, {"error": {"message": lacking}}),
        }.get,
    )
    status, output = compare("connect", "tax", "portal", "pagination")
    assert status == 3
    assert f"Connect is not enabled on this account: {NO_CONNECT}" in output
    assert "Stripe Tax is not enabled" in output
    assert lacking in output
    assert output.endswith("in 11 requests.\nNot compared in full: connect, tax, portal.\n")


def test_an_outage_is_no_difference(unlike, monkeypatch):
    monkeypatch.setattr(connection_module, "_FIRST_PAUSE_SECONDS", 0.001)
    unlike(instead={"POST /v1/payment_intents": (503, {"error": {"message": "Down."}})}.get)
    status, output = compare("refunds", "pagination")
    assert (status, "HTTP 503, Down." in output) == (3, True)
    status, output = compare("payments")
    assert (status, "Error: The stand-in" in output) == (2, True)


def test_an_account_with_other_data_is_refused_unless_the_user_insists(someone_else):
    customer = someone_else.customers.create()
    status, output = compare("idempotency")
    assert status == 2
    assert f"customer {customer.id}. Use the key of a new sandbox, or pass --shared" in output
    assert compare("idempotency", "--shared-account")[0] == 0
    assert [one.id for one in someone_else.customers.list().data] == [customer.id]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ((), "STRIPE_GYM_TEST_KEY is not set"),
        (("refund",), "There is no area 'refund'. Choose from: customers, "),
        (("--save", "missing/tour.gz"), "its folder is missing"),
    ],
)
def test_bad_input_is_refused(arguments, said):
    status, output = compare(*arguments)
    assert (status, said in output) == (2, True)


def test_a_recording_holds_nothing_of_the_account_and_keeps_its_references(unlike, tmp_path):
    private = {"Okapi Works", "owner@okapi.test", "198.51.100.9", "+15555550123"}

    def change(obj):
        private.update(
            value
            for name, value in obj.items()
            if (isinstance(value, str) and re.search("secret|_pdf|receipt_url", name))
            or (name == "id" and re.search("^[a-z_]+_[A-Za-z0-9]{14}", value))
        )
        if obj.get("object") == "account":
            return {"business_profile": {"name": "Okapi Works"}}
        extra = {"footer": "OKAPI WORKS, owner@okapi.test", "ip": "198.51.100.9"}
        return obj.get("object") == "invoice" and extra | {"customer_phone": "+15555550123"}

    unlike(change)
    output = compare("invoices", "customers", "events", "--save", tmp_path / "tour.gz")[1]
    assert "Saved 8 scenarios" in output
    scenarios = saved(tmp_path / "tour.gz")
    text = json.dumps(scenarios).lower()
    assert len(private) > 50
    assert [
        one for one in (*private, "whsec_", "k_test_", "127.0.0.1") if one.lower() in text
    ] == []

    create, change_it = scenarios["customers/details"][:2]
    assert change_it["path"] == f"/v1/customers/{create['response']['id']}"
    fields = {"method", "path", "query", "body", "headers", "version", "time", "status", "response"}
    assert set(create) == fields
    assert "pm_card_chargeCustomerFail" in scenarios["invoices/unpaid_invoices"][1]["body"]
