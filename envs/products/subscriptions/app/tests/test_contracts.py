def test_invoices_the_first_instalment(owner, staff):
    terms = {"plan": "business", "seats": 30, "amount": 1_200_000, "instalments": 4}
    answer = staff.post(f"/staff/api/accounts/{owner.id}/contract", **terms)
    assert answer["invoice"]["total"] == 300_000
    assert owner.get("/api/contract")["contract"]["term_end"] == "2028-03-10"
