def test_a_plan_is_collected(site):
    token = site.buyer()
    order = site.buy(token, site.event(price=12_000), 2, instalments=2)
    assert order["status"] == "paying"
    site.now = order["plan"]["instalments"][1]["due_at"] + 60
    site.work()
    assert site.get(f"/api/orders/{order['id']}", token)["status"] == "paid"
    assert len(site.stripe.charged) == 2
