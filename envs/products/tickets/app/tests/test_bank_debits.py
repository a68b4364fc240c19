def test_a_debit_starts(site):
    order = site.buy(site.buyer(), site.event(), method="bank", payment_method="pm_account")
    assert order["status"] == "processing"
    assert site.stripe.charged == [order["total"]]
