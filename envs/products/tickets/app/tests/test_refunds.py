def test_a_buyer_returns_a_ticket(site):
    token, event = site.buyer(), site.event(capacity=5)
    order = site.buy(token, event, 2)
    ticket = order["tickets"][0]
    answer = site.post(f"/api/orders/{order['id']}/returns", token, tickets=[ticket["id"]])
    assert 0 < answer["refund"] <= ticket["total"]
    assert site.stripe.refunded == [answer["refund"]]
    assert site.available(event) == 4


def test_goodwill_leaves_the_tickets(site):
    order = site.buy(site.buyer(), site.event())
    path = f"/api/staff/orders/{order['id']}/refunds"
    answer = site.post(path, site.staff, amount=500, reference="late start")
    assert site.stripe.refunded == [500]
    assert answer["order"]["tickets"][0]["status"] == "valid"


def test_a_cancelled_event_is_refunded(site):
    event = site.event()
    order = site.buy(site.buyer(), event, 2)
    site.post(f"/api/staff/events/{event['id']}/cancel", site.staff)
    site.work()
    assert site.stripe.refunded == [order["total"]]


def test_an_unsigned_webhook_is_refused(site):
    assert site.ask("POST", "/webhooks/stripe", type="refund.created").status_code == 400
