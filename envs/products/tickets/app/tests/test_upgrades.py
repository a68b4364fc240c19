def test_a_ticket_moves_to_the_boxes(site):
    token, event = site.buyer(), site.event()
    ticket, boxes = site.buy(token, event)["tickets"][0], event["tiers"][1]["id"]
    answer = site.post(f"/api/tickets/{ticket['id']}/upgrade", token, tier=boxes)
    assert answer["ticket"]["tier"] == boxes
    assert site.stripe.charged[-1] == answer["charged"]
