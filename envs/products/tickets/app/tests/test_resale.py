def test_a_listed_ticket_is_sold(site):
    seller = site.buyer()
    ticket = site.buy(seller, site.event(price=4000))["tickets"][0]
    listing = site.post(f"/api/tickets/{ticket['id']}/listings", seller, price=3000)
    order = site.post(f"/api/listings/{listing['id']}/purchase", site.buyer())
    assert (order["status"], order["tickets"][0]["price"]) == ("paid", 3000)
