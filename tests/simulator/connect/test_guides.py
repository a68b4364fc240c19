"""The guides' examples of embedded components, played through an agent's tools."""

import json
import re

import pytest

from stripe_gym.docs.guide_pages import guide_pages

BODIES = {guide.id: guide.body for guide in guide_pages()}
ROUTE, PLAIN = re.findall(r"```js\n(.*?)```", BODIES["guides/connect-embedded-components"], re.S)
[REACT] = re.findall(r"```jsx\n(.*?)```", BODIES["guides/connect-embedded-react"], re.S)
REACT += """
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
createRoot(document.querySelector("main")).render(<StrictMode><Payments /></StrictMode>);
"""
SERVER = """
import express from "express";
import Stripe from "stripe";
const stripe = new Stripe(process.env.STRIPE_SECRET_KEY), app = express();
app.use(express.static("."), (request, _, next) => {
  request.user = { stripeAccountId: process.argv[2] };
  next();
});
app.listen(4242);
"""
PACKAGES = "express stripe react react-dom esbuild @stripe/connect-js @stripe/react-connect-js"


@pytest.fixture
def account(player):
    return player.env.unwrapped._episode.account


def ref(outline, name):
    found = re.search(rf"(?:button|textbox) {re.escape(json.dumps(name))} \[(\w+)\]", outline)
    assert found, outline
    return found[1]


@pytest.mark.parametrize(
    "example",
    [pytest.param(REACT, id="react"), pytest.param(PLAIN, id="js", marks=pytest.mark.acceptance)],
)
def test_an_agent_answers_a_dispute_and_never_has_to_wait(
    player, account, api, seller, pay, example
):
    pay(seller, card="createDisputeInquiry")
    files = {
        "package.json": "{}",
        "server.mjs": SERVER + ROUTE,
        "entry.jsx": example.replace("pk_test_...", account.publishable_key),
        "index.html": '<!doctype html><main></main><script src="bundle.js"></script>',
    }
    for name, content in files.items():
        player.write_file(path=f"site/{name}", content=content)
    player.sh(
        f"set -a; . ./.env; cd site; npm install {PACKAGES}; "
        "npx esbuild entry.jsx --bundle --jsx=automatic --outfile=bundle.js; "
        f"(node server.mjs {seller} &>/dev/null &); "
        "curl -s --retry 60 --retry-delay 1 --retry-connrefused localhost:4242"
    )
    outline = player.browser_navigate(url="http://localhost:4242/")
    assert "\n! " not in outline
    outline = player.browser_click(ref=ref(outline, "$100.00"))
    assert '"Refund"' not in outline
    outline = player.browser_click(ref=ref(outline, "Counter dispute"))
    player.browser_type(ref=ref(outline, "Tracking number"), text="1Z999")
    assert "Evidence submitted" in player.browser_click(ref=ref(outline, "Submit evidence"))
    [dispute] = api.disputes.list({}, {"stripe_account": seller})
    assert dispute.evidence.shipping_tracking_number == "1Z999"
