def test_a_link_is_made(site):
    tier = site.event(price=4000)["tiers"][0]["id"]
    link = site.post("/api/staff/links", site.staff, tier=tier, quantity=2, reference="poster")
    assert link["status"] == "open"
    assert link["amount"] > 8000
