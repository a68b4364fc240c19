import socket

import pytest

from stripe_gym.host import runtime
from stripe_gym.simulator import Account, sdk_client
from stripe_gym.simulator.faults import FaultPlan

PAYMENT = "amount=500&currency=usd&payment_method=pm_card_visa&confirm=true&return_url=https://a.co"


def types(events):
    return [event["type"] for event in events]


def test_an_agent_sees_a_steps_webhooks_in_the_next(episode_shop, player):
    episode_shop.listen()
    customer = episode_shop.post("customers", "name=Zoë")
    assert episode_shop.statuses() == [200]
    assert [event["data"]["object"] for event in episode_shop.heard()] == [customer]
    player.submit()
    saved = Account.from_json(player.env.unwrapped.final_state.account)
    assert list(saved.all("webhook_endpoint", unlisted=True)) == []


def test_a_script_can_wait_for_its_own_webhook(shop):
    shop.listen()
    curl = "curl -so /dev/null https://api.stripe.com/v1/payment_intents -u $STRIPE_SECRET_KEY:"
    wait = "until grep -qs payment_intent.succeeded heard; do sleep 0.02; done"
    assert shop.sh(f"{curl} -d '{PAYMENT}'; {wait}; echo paid") == "paid\n"


def test_only_a_task_can_allow_endpoints_on_localhost(shop):
    form = "url=http://localhost:4242/webhook&enabled_events[]=*"
    assert "publicly accessible" in shop.post("webhook_endpoints", form)["error"]["message"]
    shop.account.allows_local_endpoints = True
    secret = shop.post("webhook_endpoints", form)["secret"]
    shop.sh("kill $(<app.log.pid); while kill -0 $(<app.log.pid); do sleep 0.02; done")
    shop.background(f"SECRET={secret} python app.py", "app.log")
    shop.post("customers")
    assert shop.statuses() == [200]


def test_a_wrong_secret_fails_verification(shop):
    shop.secret = "whsec_other"
    shop.register("/webhook")
    shop.post("customers")
    assert shop.heard() == []
    assert "SignatureVerificationError" in shop.sh("cat app.log")


def test_a_listener_on_the_hosts_loopback_hears_nothing(shop):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        hosts = ("localhost", "127.0.0.1", "2130706433", "localhost@127.0.0.1")
        for scheme in ("http", "https"):
            for host in hosts:
                shop.register(f"{scheme}://{host}:{port}/")
        shop.listen(f"--all-snapshot --forward-to 127.0.0.1:{port}")
        shop.post("customers")
        assert shop.statuses() == [None] * 9
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_other_hosts_and_broken_urls_fail_and_hold_nothing_up(shop):
    for url in ("http://shop.test:4242/", "http://localhost:99999/", "http://[", "/a b\r\n"):
        shop.register(url)
    shop.post("customers")
    assert shop.statuses() == [None, None, None, 200]


@pytest.mark.parametrize("path, status", [("/fail", 500), ("/redirect", 307)])
def test_retries_come_due_with_the_steps(shop, path, status):
    shop.register(path)
    shop.post("customers")
    assert [len(shop.heard()) for _ in range(6)] == [1, 1, 1, 1, 1, 2]
    assert shop.bench.settle(within=24 * 3600)
    assert shop.statuses() == [status] * 4
    assert len(shop.heard()) == 4


def test_duplicate_and_late_webhooks_arrive_as_planned(shop):
    shop.account.faults = FaultPlan(duplicate_webhook=1, late_webhook=1, late_by_seconds=30)
    shop.listen()
    shop.post("customers")
    assert shop.heard() == shop.heard() == []
    first, second = shop.heard()
    assert first["id"] == second["id"]


def test_reordered_webhooks_arrive_as_planned(shop):
    shop.listen()
    shop.post("payment_intents", PAYMENT)
    in_order = types(shop.heard())
    shop.account.faults = FaultPlan(reordered_webhook=1)
    shop.post("payment_intents", PAYMENT)
    assert len(in_order) > 2
    assert types(shop.heard()) == in_order + in_order[::-1]


@pytest.mark.parametrize("start", [1_500_000_000, 2_000_000_000])
def test_a_test_clock_breaks_no_signature(shop, start):
    shop.listen()
    clock = shop.post("test_helpers/test_clocks", f"frozen_time={start}")["id"]
    card = "payment_method=pm_card_visa&invoice_settings[default_payment_method]=pm_card_visa"
    customer = shop.post("customers", f"test_clock={clock}&{card}")["id"]
    plan = "currency=usd&unit_amount=900&recurring[interval]=month&product_data[name]=Plan"
    price = shop.post("prices", plan)["id"]
    shop.post("subscriptions", f"customer={customer}&items[0][price]={price}")
    shop.post(f"test_helpers/test_clocks/{clock}/advance", f"frozen_time={start + 40 * 86400}")
    assert types(shop.heard()).count("invoice.paid") == 2
    assert set(shop.statuses()) == {200}


def test_a_signature_follows_the_sandboxs_clock_through_a_long_command(shop):
    shop.register("/webhook")
    runtime.call(lambda: shop.bench.sandbox.set_time(shop.account.now + 600))
    runtime.call(sdk_client(shop.account).v1.customers.create)
    assert shop.bench.settle()
    assert shop.statuses() == [200]


def test_time_alone_causes_webhooks(shop):
    shop.listen("--forward-to 4242 --events invoice.paid")
    shop.sh("stripe trigger customer.subscription.created")
    shop.bench.advance(32 * 86400)
    assert types(shop.heard()) == ["invoice.paid"] * 2


def test_a_hung_handler_times_out_and_the_next_is_served(open_shop):
    shop = open_shop(webhook_seconds=2)
    shop.register("/hang")
    shop.register("/webhook")
    shop.post("customers")
    assert shop.statuses() == [None, 200]


def test_a_step_does_not_wait_out_a_hung_handler(open_shop):
    shop = open_shop(webhook_seconds=3600, settle_seconds=0.1)
    shop.listen("--all-snapshot --forward-to localhost:4242/hang")
    shop.post("customers")
    assert not shop.settled
    assert shop.sh("echo alive") == "alive\n"
    assert shop.bench.stop_and_pack()


def test_an_endless_or_garbled_answer_is_cut_short(open_shop):
    shop = open_shop(webhook_seconds=3600)
    shop.register("/huge")
    shop.register("/garbage")
    shop.post("customers")
    assert shop.statuses() == [200, None]


def test_a_handler_that_feeds_itself_gets_a_steps_share(open_shop):
    shop = open_shop(webhooks_per_step=5)
    shop.register("/loop")
    shop.post("customers")
    assert (shop.statuses(), shop.settled) == ([200] * 5, False)
    shop.sh("true")
    assert shop.statuses() == [200] * 10


def test_the_same_actions_give_the_same_ids(open_shop):
    def play(shop):
        shop.listen("--all-snapshot --forward-to localhost:4242/react")
        shop.post("customers")
        shop.sh("stripe trigger invoice.paid")
        return [(e["id"], e["request"]["id"], e["data"]["object"]["id"]) for e in shop.heard()]

    first = play(open_shop())
    assert any(object_id.startswith("prod_") for *_, object_id in first)
    assert first == play(open_shop())


def test_a_fresh_sandbox_serves_a_copy_of_the_account(shop, open_shop):
    shop.register("/react")
    copy = open_shop(runtime.call(shop.account.copy))
    copy.account.faults = FaultPlan(late_webhook=1)
    runtime.call(sdk_client(copy.account).v1.customers.create)
    assert copy.bench.settle(within=600)
    assert copy.statuses() == [200, 200]
    assert types(copy.heard()) == ["customer.created", "product.created"]
    assert shop.heard() == []


def test_the_sdk_reaches_the_meter_event_stream_from_a_sandbox(shop):
    shop.listen("--all-thin")
    script = """if True:
        import os, stripe
        billing = stripe.StripeClient(os.environ["STRIPE_SECRET_KEY"]).v2.billing
        options = {"api_key": billing.meter_event_session.create().authentication_token}
        billing.meter_event_stream.create({"events": [{"event_name": "x", "payload": {}}]}, options)
    """
    assert shop.sh(f"python -c '{script}'") == ""
    shop.sh(":")
    assert "--> v1.billing.meter.no_meter_found" in shop.sh("cat listen.log")
