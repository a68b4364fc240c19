def test_a_code_takes_a_percentage_off(site):
    site.post("/api/staff/promos", site.staff, code="SPRING", percent=25)
    order = site.buy(site.buyer(), site.event(price=4000), promo="SPRING")
    assert order["tickets"][0]["discount"] == 1000
