import json
from datetime import UTC, datetime, timedelta

import pytest
from django.conf import settings as django_settings

from core import dates, gateway
from jobs import billing_run


def pytest_configure():
    django_settings.SECRET_KEY = "test-secret"


class Api:
    """Calls the API as one member, or as staff."""

    def __init__(self, client, token=""):
        self.client = client
        self.token = token
        self.id = None

    def send(self, method, path, body=None, **headers):
        return self.client.generic(
            method,
            path,
            json.dumps(body or {}),
            content_type="application/json",
            headers={"Authorization": f"Bearer {self.token}", **headers},
        )

    def ok(self, method, path, body=None):
        response = self.send(method, path, body)
        assert response.status_code in (200, 201), response.content
        return response.json()

    def get(self, path):
        return self.ok("GET", path)

    def post(self, path, **body):
        return self.ok("POST", path, body)

    def refusal(self, method, path, **body):
        return self.send(method, path, body).json()["error"]["code"]

    def subscribe(self, plan="team", seats=2, **more):
        return self.post("/api/subscription", plan=plan, interval="month", seats=seats, **more)


@pytest.fixture(autouse=True)
def offline(db, settings, tmp_path, monkeypatch):
    """Accounts in these tests pay with credit, so nothing should reach Stripe."""
    settings.STAFF_TOKEN = "test-staff"
    settings.LOCK_DIR = tmp_path
    gateway.api.cache_clear()
    monkeypatch.setattr("stripe.StripeClient", lambda *_, **__: pytest.fail("Stripe was called"))


@pytest.fixture(autouse=True)
def wait(monkeypatch):
    """It is 10 March 2027. `wait(days)` moves on, and does a billing run."""

    class Clock(datetime):
        moment = datetime(2027, 3, 10, 9, tzinfo=UTC)

        @classmethod
        def now(cls, tz=None):
            return cls.moment

    def move_on(days):
        Clock.moment += timedelta(days=days)
        assert not billing_run.run().failed

    monkeypatch.setattr(dates, "datetime", Clock)
    return move_on


@pytest.fixture
def staff(client):
    return Api(client, "test-staff")


@pytest.fixture
def sign_up(client):
    def new(name="Alder", **more):
        details = {"name": name, "email": f"owner@{name.lower()}.example.com", "country": "US"}
        answer = Api(client).post("/api/signup", **details | more)
        owner = Api(client, answer["token"])
        owner.id = answer["account"]["id"]
        return owner

    return new


@pytest.fixture
def owner(sign_up, staff):
    """An account that pays no tax, and has plenty of credit."""
    owner = sign_up()
    staff.post(f"/staff/api/accounts/{owner.id}/credit", amount=5_000_000, reason="Tests")
    return owner


@pytest.fixture
def team(settings):
    return settings.BUSINESS["plans"]["team"]
