"""Every example in the guides runs against the simulator."""

import asyncio
import os
import re
import time
from functools import partial
from urllib.parse import urlsplit

import pytest
import stripe

from stripe_gym.docs.guide_pages import guide_pages
from stripe_gym.simulator import Account, Profile, Request, handle, sdk_client
from stripe_gym.simulator.server import make_server
from stripe_gym.simulator.web import handle_page

EXAMPLE = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
GUIDES = {guide.id: EXAMPLE.findall(guide.body) for guide in guide_pages()}
# Text that the pages of each Checkout guide's examples should have.
SHOWN = {
    "billing-anchor": ["No charge until"],
    "custom-fields": ["Room number (optional)", "Digits only", "Gift box"],
    "customer-details": ["Billing address", "Phone number", "the terms", "news and offers"],
    "discounts": ["Promotion code", "Launch week"],
    "quantities": ["Minimum 1, maximum 8", "Add to your order", ">Subscribe<"],
    "saving-payment-details": ["Nothing to pay today", "for my next purchase"],
    "sessions": ["Locker", "Ground floor"],
    "shipping": ["Shipping address", "Ireland", "Courier", "4 business days"],
    "tax": ["from your address", "Postal code", "buying as a business", "VAT 20%", ">Pay<"],
    "text-and-language": ['lang="de"', "Wir bestätigen Ihren Termin", ">Buchen<"],
    "trials": ["10 days free", ">Start trial<", "only when an amount is due today"],
}


def examples(language):
    return [
        pytest.param(blocks, id=doc_id)
        for doc_id, found in GUIDES.items()
        if (blocks := [code for written_in, code in found if written_in == language])
    ]


@pytest.fixture
def account():
    return Account("guides", int(time.time()), Profile("Example shop", url="https://example.com"))


def test_every_guide_has_examples_and_all_can_be_run():
    assert all(GUIDES.values())
    languages = {language for found in GUIDES.values() for language, _ in found}
    # Chromium runs the last three, in each test_guides.py under tests/simulator/.
    assert languages == {"python", "bash", "html", "js", "jsx"}


@pytest.fixture
def run_python(account, monkeypatch):
    client = sdk_client(account)
    price = {"currency": "usd", "unit_amount": 2000, "product_data": {"name": "Mug"}}
    monthly = price | {"recurring": {"interval": "month"}}
    # The names that examples take as given.
    names = {
        "client": client,
        "price_id": client.v1.prices.create(price).id,
        "monthly_price_id": client.v1.prices.create(monthly).id,
    }
    monkeypatch.setenv("STRIPE_SECRET_KEY", account.secret_key)
    monkeypatch.setattr(stripe, "StripeClient", {account.secret_key: client}.__getitem__)
    account.request_log.clear()
    return lambda blocks: exec("".join(blocks), names)


@pytest.mark.parametrize("blocks", examples("python"))
def test_python_examples_run_in_order(blocks, run_python, account):
    run_python(blocks)
    assert account.request_log


@pytest.mark.parametrize("guide", SHOWN)
def test_the_hosted_page_shows_what_the_guide_says(guide, run_python, account):
    run_python(code for _, code in GUIDES[f"guides/checkout/{guide}"])
    paths = [urlsplit(one["url"]).path for one in account.all("checkout.session") if one["url"]]
    pages = "".join(handle_page([account], Request("GET", path)).body.decode() for path in paths)
    assert [text for text in SHOWN[guide] if text not in pages] == []


@pytest.mark.parametrize("blocks", examples("bash"))
def test_curl_examples_run_in_order(blocks, account):
    async def run():
        respond = make_server(partial(handle, account))
        async with await asyncio.get_running_loop().create_server(
            respond, "127.0.0.1", 0
        ) as server:
            address = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
            script = "".join(blocks).replace("https://api.stripe.com", address)
            variables = {"PATH": os.environ["PATH"], "STRIPE_SECRET_KEY": account.secret_key}
            shell = await asyncio.create_subprocess_exec("bash", "-ec", script, env=variables)
            await shell.wait()

    asyncio.run(run())
    assert [request.status for request in account.request_log] == [200] * len(blocks)
