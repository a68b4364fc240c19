def test_discounts_the_first_invoice(owner, staff, team):
    staff.post("/staff/api/coupons", code="SPRING", percent=10, periods=2)
    assert owner.subscribe(coupon="SPRING")["invoice"]["discount"] == team["base"] // 10
