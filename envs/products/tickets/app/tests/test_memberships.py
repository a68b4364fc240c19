from boxoffice.settings import business


def test_a_member_pays_less(site):
    token = site.buyer()
    assert site.post("/api/membership", token)["member"]
    order = site.buy(token, site.event(price=4000))
    assert order["tickets"][0]["discount"] == 40 * business.member_percent
