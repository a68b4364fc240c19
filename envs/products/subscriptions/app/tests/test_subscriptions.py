def test_subscribes(owner, team):
    answer = owner.subscribe()
    assert answer["subscription"]["period_end"] == "2027-04-10"
    assert (answer["invoice"]["total"], answer["invoice"]["status"]) == (team["base"], "paid")


def test_needs_a_card(sign_up):
    terms = {"plan": "team", "interval": "month", "seats": 1}
    assert sign_up().refusal("POST", "/api/subscription", **terms) == "no_card"


def test_a_trial_is_free(sign_up):
    owner = sign_up()
    assert owner.subscribe(trial=True)["invoice"] is None
    assert owner.get("/api/entitlements")["access"]


def test_renews(owner, team, wait):
    owner.subscribe()
    assert owner.get("/api/subscription/upcoming")["upcoming"]["total"] == team["base"]
    wait(31)
    invoices = owner.get("/api/invoices")["invoices"]
    assert [invoice["period_start"] for invoice in invoices] == ["2027-03-10", "2027-04-10"]


def test_more_seats_come_at_once(owner):
    owner.subscribe()
    answer = owner.post("/api/subscription/seats", seats=8)
    assert (answer["subscription"]["seats"], answer["invoice"]["kind"]) == (8, "change")


def test_a_lower_plan_waits(owner, wait):
    owner.subscribe()
    assert owner.post("/api/subscription/plan", plan="starter")["subscription"]["plan"] == "team"
    wait(31)
    assert owner.get("/api/subscription")["subscription"]["plan"] == "starter"


def test_cancels(owner, wait):
    owner.subscribe()
    owner.post("/api/subscription/cancel")
    wait(31)
    assert owner.get("/api/subscription")["subscription"]["status"] == "ended"


def test_the_first_api_sees_the_licence(owner):
    owner.subscribe()
    assert owner.get("/v1/license")["valid"]
