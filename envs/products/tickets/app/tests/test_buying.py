from boxoffice import clock
from tests.stand_in import DECLINED


def test_a_hold_takes_seats_for_a_while(site):
    event = site.event(capacity=5)
    site.hold(site.buyer(), event, 2)
    assert site.available(event) == 3


def test_an_order_is_charged_its_quote(site):
    token = site.buyer()
    hold = site.hold(token, site.event(), 2)
    quote = site.post("/api/quotes", token, hold=hold["id"])
    order = site.post("/api/orders", token, hold=hold["id"])
    assert (order["status"], order["total"]) == ("paid", quote["total"])
    assert site.stripe.charged == [quote["total"]]
    assert [ticket["status"] for ticket in order["tickets"]] == ["valid", "valid"]


def test_a_declined_card_buys_nothing(site):
    token = site.buyer()
    hold = site.hold(token, site.event())
    response = site.ask("POST", "/api/orders", token, hold=hold["id"], payment_method=DECLINED)
    assert response.status_code == 402
    assert site.stripe.charged == []


def test_the_api_needs_a_token(site):
    assert site.ask("GET", "/api/orders").status_code == 401
    assert site.ask("GET", "/api/staff/orders", site.buyer()).status_code == 401


def test_an_emailed_link_signs_a_browser_in(site):
    site.post("/api/buyers", email="ida@example.com", name="Ida")
    site.post("/api/sign-in", email="ida@example.com")
    (mail,) = site.get("/api/staff/mail", site.staff)["data"]
    code = mail["body"].split("/sign-in/")[1].split()[0]
    assert "Ida" in site.client.get(f"/sign-in/{code}", follow_redirects=True).text


def test_holders_are_reminded(site):
    event = site.event()
    site.buy(site.buyer(), event)
    site.now = event["starts_at"] - clock.HOUR
    site.work()
    assert "reminder" in site.mail()
