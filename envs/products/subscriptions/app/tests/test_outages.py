def test_credits_a_business_account(owner, staff, wait):
    owner.subscribe(plan="business")
    wait(3)
    outage = staff.post("/staff/api/outages", ref="INC-1", day="2027-03-12", minutes=60)
    assert [credit["account"] for credit in outage["credits"]] == [owner.id]
