def test_pauses_at_the_end_of_the_period(owner, wait):
    owner.subscribe()
    owner.post("/api/subscription/pause", months=1)
    wait(31)
    assert owner.get("/api/subscription")["subscription"]["status"] == "paused"
