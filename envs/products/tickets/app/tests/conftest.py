import itertools

import pytest

from boxoffice import clock, db, migrate, web, worker
from boxoffice.payments import gateway
from tests.stand_in import StandIn

STAFF = "staff_for_tests"
START = 1_900_000_000


class Site:
    """The app, with a database and a clock of its own."""

    staff = STAFF

    def __init__(self, client):
        self.client = client
        self.stripe = StandIn()
        self.now = START
        self._numbers = itertools.count(1)

    def ask(self, method, path, token="", /, **body):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return self.client.open(path, method=method, headers=headers, json=body or None)

    def ok(self, method, path, token="", /, **body):
        response = self.ask(method, path, token, **body)
        assert response.status_code == 200, response.text
        return response.json

    def get(self, path, token=""):
        return self.ok("GET", path, token)

    def post(self, path, token="", /, **body):
        return self.ok("POST", path, token, **body)

    def buyer(self):
        """Returns the token of a new buyer with a saved card."""
        number = next(self._numbers)
        made = self.post("/api/buyers", email=f"buyer{number}@example.com", name=f"Buyer {number}")
        self.ok("PUT", "/api/me/card", made["token"], payment_method=f"pm_{number}")
        return made["token"]

    def event(self, price=4000, capacity=20, days=200):
        tiers = [
            {"name": "Stalls", "price": price, "capacity": capacity},
            {"name": "Boxes", "price": price * 2, "capacity": 4},
        ]
        starts_at = self.now + int(days * clock.DAY)
        return self.post(
            "/api/staff/events", STAFF, title="Gala", venue="Hall", starts_at=starts_at, tiers=tiers
        )

    def items(self, event, quantity=1):
        return [{"tier": event["tiers"][0]["id"], "quantity": quantity}]

    def hold(self, token, event, quantity=1):
        return self.post("/api/holds", token, items=self.items(event, quantity))

    def buy(self, token, event, quantity=1, **options):
        hold = self.hold(token, event, quantity)
        return self.post("/api/orders", token, hold=hold["id"], **options)

    def available(self, event):
        return self.get(f"/api/events/{event['id']}")["tiers"][0]["available"]

    def mail(self):
        return [each["kind"] for each in self.get("/api/staff/mail", STAFF)["data"]]

    def work(self):
        assert worker.run_all()[1] == []


@pytest.fixture(scope="session")
def app():
    return web.create_app()


@pytest.fixture
def site(app, tmp_path, monkeypatch):
    made = Site(app.test_client())
    monkeypatch.setenv("BOXOFFICE_DB", str(tmp_path / "app.db"))
    monkeypatch.setenv("STAFF_TOKEN", STAFF)
    monkeypatch.setenv("STRIPE_PUBLISHABLE_KEY", "pk_test_tests")
    monkeypatch.setenv("STRIPE_WEBHOOK_SECRET", "whsec_tests")
    monkeypatch.setattr(clock, "now", lambda: made.now)
    monkeypatch.setattr(gateway, "api", lambda: made.stripe)
    migrate.migrate()
    yield made
    db.close()
