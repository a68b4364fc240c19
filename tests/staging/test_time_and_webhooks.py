from stripe_gym.simulator import Account, Profile, sdk_client
from stripe_gym.staging import add_app_endpoint, app_endpoint

DAY = 86_400
KINDS = ["customer.created", "product.created", "coupon.created"]


def hold_three(stage):
    stage.sh(f"staging webhooks subscribe {' '.join(KINDS)}; staging webhooks hold")
    made = [stage.post("customers"), stage.post("products", "name=A")]
    return [each["id"] for each in [*made, stage.post("coupons", "percent_off=5")]]


def test_waiting_moves_both_clocks_and_sends_each_renewal_near_its_time(stage):
    stage.sh("staging webhooks subscribe invoice.paid")
    card = ("payment_method=pm_card_visa", "invoice_settings[default_payment_method]=pm_card_visa")
    weekly = ("currency=usd", "unit_amount=900", "recurring[interval]=week", "product_data[name]=A")
    customer, price = stage.post("customers", *card)["id"], stage.post("prices", *weekly)["id"]
    stage.post("subscriptions", f"customer={customer}", f"items[0][price]={price}")
    start = stage.account.now
    *said, seen = stage.sh("staging wait 15d2h; date +%s").splitlines()
    assert said == ["2028-01-12 15:21:00 UTC", "Webhooks: 3 accepted"]
    assert stage.account.now == start + 10 + 15 * DAY + 7200
    assert 0 <= int(seen) - stage.account.now < 60
    assert [(int(time) - start) // (7 * DAY) for time in stage.heard(2)] == [0, 1, 2]


def test_a_refused_webhook_is_reported_and_retried_as_time_passes(stage):
    said = stage.sh(f"touch broken; {stage.curl('customers')} >/dev/null; staging webhooks flush")
    assert said == "Webhooks: 1 failed\n  1 x customer.created: 500"
    assert "Webhooks to send or retry: 1" in stage.sh("staging status")
    assert stage.sh("rm broken; staging wait 2m").endswith("Webhooks: 1 accepted")
    assert stage.heard() == ["customer.created"] * 2


def test_an_episode_waits_ten_years_at_most(stage):
    said = stage.sh("for _ in {1..9}; do staging wait 400d >/dev/null; done; staging wait 51d")
    assert said == "staging: An episode can wait 3650 days in all.\n[exit status 1]"


def test_only_subscribed_types_come_and_connected_accounts_too(stage):
    stage.sh("staging webhooks subscribe $'product.created\\r' coupon.created,")
    seller = stage.post("accounts", "type=express", "country=US")["id"]
    stage.post("customers")
    stage.post("products", "name=A")
    stage.post("products", "name=B", seller=seller)
    assert stage.heard(1) == ["own", seller]


def test_held_webhooks_come_reversed_and_twice(stage):
    ids = hold_three(stage)
    listed = [line.split()[1:] for line in stage.sh("staging webhooks list").splitlines()]
    assert (listed, stage.heard()) == ([list(each) for each in zip(KINDS, ids, strict=True)], [])
    assert stage.sh("staging webhooks release --reverse --twice") == "Webhooks: 6 accepted"
    stage.post("customers")
    assert stage.heard() == [*KINDS[::-1] * 2, KINDS[0]]


def test_some_are_released_some_dropped_and_one_sent_again(stage):
    hold_three(stage)
    first = stage.sh("staging webhooks list").split()[0]
    assert stage.sh("staging webhooks release coupon.created") == "Webhooks: 1 accepted, 2 held"
    assert stage.sh(f"staging webhooks drop {first}") == "Dropped: 1"
    stage.sh(f"staging webhooks resend {first}; staging webhooks drop; staging wait 4h")
    assert stage.heard() == ["coupon.created", "customer.created"]


def test_badly_signed_events_are_sent(stage):
    stage.post("customers")
    for flaw in ("wrong", "stale", "none"):
        said = stage.sh(f"staging webhooks resend customer.created --signature {flaw}")
        assert said == "customer.created: 400"


def test_held_webhooks_survive_a_fork_and_faults_do_not(stage):
    hold_three(stage)
    stage.sh("staging fail any 500")
    stage.env.reset(options={"snapshot": stage.env.snapshot().to_bytes()})
    stage.post("customers")
    assert stage.sh("bash up 4242; staging webhooks release") == "Webhooks: 4 accepted"
    assert stage.heard() == [*KINDS, KINDS[0]]


def test_an_account_has_one_unlisted_app_endpoint():
    account = Account("one", 1_830_000_000, Profile("Shop"))
    first = add_app_endpoint(account, "whsec_a", ["charge.failed"])
    add_app_endpoint(account, "whsec_b", iter(KINDS))
    endpoint = app_endpoint(Account.from_json(account.to_json()))
    assert (endpoint["id"], endpoint["enabled_events"]) == (first["id"], KINDS)
    assert account.private(endpoint)["secret"] == "whsec_b"
    assert not sdk_client(account).v1.webhook_endpoints.list().data


def test_a_wait_that_is_killed_stops_moving_time(stage):
    stuck = f"kill -STOP $(pgrep -f app.py); {stage.curl('customers')} >/dev/null"
    before = stage.account.now
    stage.sh(f"{stuck}; timeout 1 staging wait 3d; sleep 0.2; kill -CONT $(pgrep -f app.py)")
    assert (stage.heard(), stage.account.now) == (["customer.created"], before + 20)
