def test_earns_commission(owner, staff, team):
    partner = staff.post("/staff/api/partners", name="Hazel Consulting", percent=20)
    staff.post(f"/staff/api/accounts/{owner.id}/partner", partner=partner["id"])
    owner.subscribe()
    statement = staff.get(f"/staff/api/partners/{partner['id']}")
    assert statement["partner"]["balance"] == team["base"] // 5
