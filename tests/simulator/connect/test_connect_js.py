"""The official loaders, bundled in the sandbox, as a grader's visitor sees them in Chromium."""

import json
from pathlib import Path

import pytest

from stripe_gym.grading.trial import Trial
from stripe_gym.simulator import Account, Profile
from stripe_gym.simulator.connect.embedded import mounted_component
from stripe_gym.snapshot import pack

PACKAGES = ["esbuild", "react", "react-dom", "@stripe/connect-js", "@stripe/react-connect-js"]
FILES = {
    "package.json": json.dumps({"dependencies": dict.fromkeys(PACKAGES, "*")}),
    "client.jsx": (Path(__file__).parent / "platform/client.jsx").read_text(),
    "index.html": "<body style='font: 1em Arial'><main></main><script src=client.js></script>",
}
START = (
    "npm install && node_modules/.bin/esbuild client.jsx --bundle --jsx=automatic "
    "--outfile=client.js && python -m http.server 4242"
)


@pytest.fixture(scope="module")
def trial():
    with Trial(Account("connect.js", 1_800_000_000, Profile("Market")), pack(FILES)) as trial:
        ran = trial.start(START)
        assert ran.ok, ran.output
        yield trial


@pytest.fixture(scope="module")
def visitor(trial):
    return trial.visitor()


@pytest.fixture
def account(trial):
    return trial.account


@pytest.fixture
def page(visitor, account):
    class Page:
        def start(self, *secrets, **options):
            assert visitor.open("/")
            options = {"publishableKey": account.publishable_key, "secrets": secrets, **options}
            self.run("start(given)", options)

        def run(self, script, given=None):
            assert visitor.evaluate(f"async (given) => {{ await {script}; return true }}", given)
            visitor.rest()

        def frame(self, component="payments"):
            return visitor.stripe_frame(f"components/{component}$", wait=False)

        def mounted(self, component="payments"):
            return mounted_component(account, self.frame(component).evaluate)

        def errors(self):
            return [event["error"] for event in visitor.evaluate("heard") if "error" in event]

    return Page()


def test_a_seller_refunds_a_payment_in_a_react_page(api, seller, pay, secret, page, visitor):
    intent = pay(seller, description="<b>Vase</b>")
    variables = {"colorPrimary": "#aa3300", "borderRadius": "40px", "colourText": "#111"}
    page.start(secret(seller, dispute_management=False), appearance={"variables": variables})
    page.run("render(['ConnectPayments'])")
    assert visitor.evaluate("heard") == [{"elementTagName": "stripe-connect-payments"}]
    mounted, frame = page.mounted(), page.frame()
    assert (mounted.account, mounted.enabled) == (seller, {"payments"})
    assert (mounted.features["refund_management"], mounted.features["dispute_management"]) == (1, 0)
    assert mounted.variables == {"colorPrimary": "#aa3300"}
    color = "getComputedStyle(document.querySelector('[data-payment]')).color"
    assert frame.evaluate(color) == "rgb(170, 51, 0)"
    assert "<b>Vase</b>" in frame.text()

    assert frame.click("$100.00") and frame.click("Refund") and frame.fill("Amount", "12.50")
    assert frame.click("Confirm refund") and "Partially refunded" in frame.text()
    page.run("instance.update({appearance: {variables: {colorText: '#222'}, overlays: 'drawer'}})")
    assert (page.mounted().variables, page.mounted().overlays) == ({"colorText": "#222"}, "drawer")
    [refund] = api.refunds.list({}, {"stripe_account": seller})
    assert (refund.amount, refund.payment_intent) == (1250, intent.id)


def test_components_share_a_session_until_logout(seller, secret, page):
    page.start(secret(seller, "payouts", also=("payments", "balances")))
    page.run("['payments', 'payouts', 'balances', 'documents'].forEach(append)")
    assert page.mounted("payouts").account == page.mounted().account == seller
    assert "does not model" in page.mounted("balances").error["message"]
    page.run("instance.logout()")
    assert (page.mounted().account, page.mounted().error["type"]) == (None, "authentication_error")


def test_load_errors_reach_the_page(seller, secret, page):
    def error(*secrets):
        page.start(*secrets)
        page.run("render(['ConnectPayments'])")
        [heard] = page.errors()
        assert heard == page.mounted().error
        assert page.mounted().account is None
        return f"{heard['type']}: {heard['message']}"

    once = secret(seller, "payouts")
    assert error(once).startswith("invalid_request_error: The payments component is not enabled")
    assert error(once).startswith("authentication_error: This Account Session has already been")
    assert error({"client_secret": once}).startswith("account_session_create_error")


@pytest.mark.acceptance
def test_an_expired_session_is_renewed_and_the_action_done_once(
    api, account, seller, pay, secret, page
):
    pay(seller)
    page.start(secret(seller))
    page.run("append('payments')")
    assert page.frame().click("$100.00") and page.frame().click("Refund")
    assert page.frame().fill("Amount", "1")
    account.now += 2 * 60 * 60
    page.run("secrets.push(given)", secret(seller))
    assert page.frame().click("Confirm refund") and page.frame().sees("Refunded $1.00")
    assert (len(api.refunds.list({}, {"stripe_account": seller})), page.errors()) == (1, [])


@pytest.mark.acceptance
def test_default_filters_can_be_cleared(seller, pay, secret, page):
    pay(seller, amount=500), pay(seller, amount=900), pay(seller, amount=700, card="createDispute")
    page.start(secret(seller))
    filters = "{amount: {greaterThan: 6}, date: {after: new Date(0)}, status: ['successful']}"
    page.run(f"render(['ConnectPayments'], {{defaultFilters: {filters}}})")
    frame = page.frame()
    assert "$9.00" in frame.text() and "1 result" in frame.text()
    assert frame.select("Status", "Disputed") and "$7.00" in frame.text()
    assert frame.click("Clear filters") and "3 results" in frame.text()


def test_a_page_cannot_pass_for_a_component(account, visitor, page):
    assert visitor.open("/")
    page.run("(window.mounted = () => ({component: 'payments'}))")
    assert mounted_component(account, visitor.evaluate) is None
