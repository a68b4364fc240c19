def test_a_gift_card_pays_for_part_of_an_order(site):
    card = site.post("/api/gift-cards", site.buyer(), amount=2000, reference="birthday")
    friend = site.buyer()
    assert site.post("/api/credit/redeem", friend, code=card["code"])["balance"] == 2000
    order = site.buy(friend, site.event(), use_credit=True)
    assert site.stripe.charged == [2000, order["total"] - 2000]
