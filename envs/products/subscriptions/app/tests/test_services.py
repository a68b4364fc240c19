def test_buys_training(owner, settings):
    order = owner.post("/api/services", code="training", quantity=2, when="now")
    assert order["amount"] == 2 * settings.BUSINESS["services"]["training"]["price"]
    assert owner.get(f"/api/invoices/{order['invoice']}")["status"] == "paid"
