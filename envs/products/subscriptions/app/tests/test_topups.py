def test_needs_a_card(owner):
    assert owner.refusal("POST", "/api/topups", amount=10_000) == "no_card"
    assert owner.get("/api/topups") == {"topups": []}
