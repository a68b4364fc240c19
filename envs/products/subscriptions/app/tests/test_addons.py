def test_subscribes_with_storage(owner, team, settings):
    price = settings.BUSINESS["addons"]["storage"]["price"]
    assert owner.subscribe(addons={"storage": 2})["invoice"]["total"] == team["base"] + 2 * price


def test_adds_storage_later(owner):
    owner.subscribe()
    answer = owner.ok("PUT", "/api/subscription/addons/storage", {"quantity": 1})
    assert [addon["code"] for addon in answer["subscription"]["addons"]] == ["storage"]
