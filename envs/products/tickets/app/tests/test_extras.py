def test_an_extra_is_bought_and_collected(site):
    event = site.event()
    path = f"/api/staff/events/{event['id']}/extras"
    extra = site.post(path, site.staff, name="Programme", price=600, stock=10)
    order = site.buy(site.buyer(), event, extras=[{"extra": extra["id"], "quantity": 1}])
    collected = site.post(f"/api/staff/orders/{order['id']}/collect", site.staff)
    assert collected["extras"][0]["status"] == "collected"
