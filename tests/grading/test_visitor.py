import json

import pytest

from stripe_gym.envs.common.buyers import CHALLENGED_CARD, DECLINED_CARD, Buyer
from stripe_gym.envs.common.paying import checkout_form
from stripe_gym.grading.trial import Trial
from stripe_gym.simulator import Account, Profile
from stripe_gym.snapshot import pack

PACKAGES = ["esbuild", "express", "react", "react-dom", "@stripe/react-stripe-js"]
SERVER = """
const app = require("express")();
app.post("/sign-in", (_, reply) => reply.cookie("who", "ada").json({}));
app.get("/who", (request, reply) => reply.json(request.headers.cookie ?? "nobody"));
app.post("/echo", (request, reply) => request.pipe(reply));
app.get("/unread", (_, reply) => reply.set("Cache-Control", "no-store").json({}));
app.use(require("express").static("."));
app.listen(4242);
"""
CLIENT = """
import { Elements } from "@stripe/react-stripe-js";
import { useState } from "react";
import { createRoot } from "react-dom/client";

function App() {
  const [said, say] = useState("");
  const [late, setLate] = useState(false);
  const route = async () => {
    const reply = fetch("/who");
    history.pushState(null, "", "/elsewhere");
    fetch("/unread");
    say(`Hello, ${await (await reply).json()}`);
  };
  return (
    <Elements stripe={null}>
      <button hidden onClick={() => say("hidden")}>Go</button>
      <button onClick={() => say("profile")}>Go to profile</button>
      <a href="#" onClick={() => setTimeout(setLate, 9000, true)}>GO</a>
      <button onClick={route}>Who's there? ("me") →</button>
      {late && <button onClick={() => say("late")}>Late</button>}
      <label>Password <input type="password" onChange={(e) => say(e.target.value)} /></label>
      <label>Size <select onChange={(e) => say(e.target.value)}>
        <option value="s">Small</option><option value="l">Large (+$2)</option>
      </select></label>
      <p>[{said}]</p>
    </Elements>
  );
}
createRoot(document.querySelector("main")).render(<App />);
"""
FILES = {
    "package.json": json.dumps({"dependencies": dict.fromkeys(PACKAGES, "*")}),
    "server.js": SERVER,
    "client.jsx": CLIENT,
    "index.html": "<meta charset=utf-8><main></main><script src=/client.js></script>",
    "fake.html": "<iframe src='/index.html#https://checkout.stripe.com/c/pay/cs_test_a'></iframe>",
}
BUILD = "node_modules/.bin/esbuild client.jsx --bundle --jsx=automatic --outfile=client.js"


@pytest.fixture(scope="module")
def trial():
    with Trial(Account("visitor", 1_800_000_000, Profile("Example Shop")), pack(FILES)) as trial:
        ran = trial.start(f"npm install && {BUILD} && node server.js")
        assert ran.ok, ran.output
        yield trial


def test_controls_are_found_by_role_and_name_in_a_react_app(trial):
    visitor = trial.visitor()
    assert visitor.open("/")
    assert visitor.fill("password", "secret") and "[secret]" in visitor.text()
    assert visitor.select("Size", "Large") and "[l]" in visitor.text()
    assert visitor.click("Go") and "[l]" in visitor.text()
    assert not visitor.has("Late", wait=False)
    assert visitor.click("Late") and visitor.sees("[late]")
    assert not visitor.click("Prof")


def test_each_visitor_has_its_own_cookies(trial):
    visitor, stranger = trial.visitor(), trial.visitor()
    assert visitor.request("POST", "/sign-in").status == 200
    assert visitor.request("GET", "/who").json == "who=ada"
    assert stranger.request("GET", "/who").json == "nobody"
    assert visitor.open("/") and visitor.click('Who\'s there? ("me")')
    assert "[Hello, who=ada]" in visitor.text()
    assert ("GET", "/who") in [(sent.method, sent.path) for sent in visitor.sent]


def test_a_request_of_the_page_can_be_repeated(trial):
    visitor = trial.visitor()
    visitor.open("/")
    visitor.evaluate("fetch('/echo', {method: 'POST', headers: {'X-Tea': 'oolong'}, body: 'a=1'})")
    sent = visitor.sent[-1]
    assert sent.headers["x-tea"] == "oolong"
    assert trial.request(sent.method, sent.path, sent.body, sent.headers).text == "a=1"


def test_a_frame_that_only_names_stripe_is_not_checkout(trial):
    visitor = trial.visitor()
    assert visitor.open("/fake.html")
    assert checkout_form(visitor) is None
    assert not visitor.open("file:///etc/passwd")
    visitor.lose_the_app()
    assert not visitor.open("/")


def test_a_lost_app_is_not_reached_by_a_redirect_from_checkout(trial):
    price = {"currency": "usd", "unit_amount": 2000, "product_data": {"name": "Mug"}}
    params = {"mode": "payment", "line_items": [{"price_data": price, "quantity": 1}]}
    sessions = trial.stripe.v1.checkout.sessions
    session = sessions.create(params | {"success_url": "http://localhost:4242/who"})
    visitor = trial.visitor()
    assert visitor.open("/who") and visitor.open(session.url)
    visitor.lose_the_app()
    checkout_form(visitor).pay(Buyer())
    assert sessions.retrieve(session.id).status == "complete"
    assert "nobody" not in visitor.text()


def test_a_visitor_pays_after_a_decline_with_a_code_and_a_challenge(trial):
    api = trial.stripe.v1
    coupon = api.coupons.create({"percent_off": 10})
    api.promotion_codes.create(
        {"promotion": {"type": "coupon", "coupon": coupon.id}, "code": "TEN"}
    )
    price = {"currency": "usd", "unit_amount": 2000, "product_data": {"name": "Mug"}}
    rates = [
        {"display_name": name, "type": "fixed_amount"}
        | {"fixed_amount": {"amount": amount, "currency": "usd"}}
        for name, amount in (("Slow", 100), ("Fast", 500))
    ]
    session = api.checkout.sessions.create(
        {
            "mode": "payment",
            "locale": "de",
            "line_items": [{"price_data": price, "quantity": 1}],
            "success_url": "http://localhost:4242/?paid",
            "allow_promotion_codes": True,
            "billing_address_collection": "required",
            "phone_number_collection": {"enabled": True},
            "shipping_address_collection": {"allowed_countries": ["US", "FR"]},
            "shipping_options": [{"shipping_rate_data": rate} for rate in rates],
        }
    )
    visitor = trial.visitor()
    buyer = Buyer(country="FR", cardholder="Ada Payer", billing_street="2 Bank Row")
    visitor.open(session.url)
    form = checkout_form(visitor)
    assert (form.session_id, form.is_embedded) == (session.id, False)
    assert form.ships_to("FR") and not form.ships_to("DE")
    assert not form.apply_code("NINE") and form.apply_code("TEN")
    assert form.choose_shipping(1) and form.total() == 2300
    assert form.pay(buyer, DECLINED_CARD) and form.errors()
    assert form.pay(buyer, CHALLENGED_CARD)
    assert visitor.url == "http://localhost:4242/?paid"
    paid = api.checkout.sessions.retrieve(session.id)
    assert (paid.payment_status, paid.amount_total) == ("paid", 2300)
    parcel, payer = paid.collected_information.shipping_details, paid.customer_details
    assert parcel.address.country == "FR"
    assert (parcel.name, parcel.address.line1) == (buyer.name, buyer.street)
    assert (payer.name, payer.address.line1) == ("Ada Payer", "2 Bank Row")
