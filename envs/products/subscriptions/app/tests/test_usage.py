def test_counts_usage(owner):
    owner.subscribe()
    owner.post("/api/usage", id="a", units=100)
    owner.post("/api/usage", id="b", units=50)
    assert owner.get("/api/usage")["units"] == 150
