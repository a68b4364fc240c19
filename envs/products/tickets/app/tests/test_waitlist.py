def test_a_freed_seat_is_offered(site):
    event, first, second = site.event(capacity=2), site.buyer(), site.buyer()
    hold = site.hold(first, event, 2)
    site.post("/api/waitlist", second, tier=event["tiers"][0]["id"], quantity=1)
    site.ok("DELETE", f"/api/holds/{hold['id']}", first)
    site.work()
    assert site.get("/api/waitlist", second)["data"][0]["status"] == "offered"
