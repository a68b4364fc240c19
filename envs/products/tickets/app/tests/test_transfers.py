def test_a_ticket_changes_hands(site):
    sender, friend = site.buyer(), site.buyer()
    ticket = site.buy(sender, site.event())["tickets"][0]
    email = site.get("/api/me", friend)["email"]
    transfer = site.post(f"/api/tickets/{ticket['id']}/transfers", sender, email=email)
    site.post(f"/api/transfers/{transfer['id']}/accept", friend)
    assert [each["id"] for each in site.get("/api/tickets", friend)["data"]] == [ticket["id"]]
