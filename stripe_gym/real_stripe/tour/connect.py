"""Connected accounts, with the test values that Stripe verifies at once."""

from stripe_gym.real_stripe.recorder import Created, Recorder
from stripe_gym.real_stripe.tour.common import ADDRESS, OURS, SITE, START, pay

_CAPABILITIES = {"card_payments": {"requested": True}, "transfers": {"requested": True}}
_NEW = {"country": "US", "capabilities": _CAPABILITIES, "metadata": OURS}


def onboarding(t: Recorder) -> None:
    seller = t.post("/v1/accounts", **_NEW, type="express")
    urls = {"refresh_url": SITE, "return_url": SITE}
    t.post("/v1/account_links", account=seller.id, type="account_onboarding", **urls)
    t.refused("POST", f"{seller.path}/login_links")
    t.post("/v1/account_sessions", account=seller.id, components={"payments": {"enabled": True}})
    t.refused("POST", "/v1/transfers", amount=100, currency="usd", destination=seller.id)
    t.delete(seller.path)
    t.using(stripe_account=seller.id).refused("GET", "/v1/balance")


def seller_details(t: Recorder) -> None:
    seller = t.post("/v1/accounts", **_NEW, type="custom", business_type="company")
    t.get(f"{seller.path}/capabilities/transfers")
    person = t.post(f"{seller.path}/persons", first_name="Test", relationship={"owner": True})
    t.post(person.path, last_name="Owner")
    t.delete(person.path)
    t.post(f"{seller.path}/external_accounts", external_account="btok_us_verified")
    t.get(f"{seller.path}/external_accounts")
    t.post(f"{seller.path}/reject", reason="other")


def money(t: Recorder) -> None:
    seller = _enabled_seller(t)
    as_seller = t.using(stripe_account=seller.id)
    direct = pay(as_seller, "pm_card_bypassPending", amount=10_000, application_fee_amount=1000)
    charge = as_seller.until(
        f"/v1/charges/{direct['latest_charge']}", lambda charge: charge["application_fee"]
    )
    t.refused("GET", direct.path)
    fee = f"/v1/application_fees/{charge['application_fee']}"
    t.post(f"{fee}/refunds", amount=400)
    t.get(fee)
    as_seller.post("/v1/payouts", amount=1000, currency="usd")
    as_seller.refused("POST", "/v1/payouts", amount=1_000_000, currency="usd")

    routed = pay(t, transfer_data={"destination": seller.id, "amount": 1500})
    t.until(f"/v1/charges/{routed['latest_charge']}", lambda charge: charge.get("transfer"))
    t.post("/v1/refunds", payment_intent=routed.id, reverse_transfer=True)

    share = {"destination": seller.id, "source_transaction": pay(t)["latest_charge"]}
    transfer = t.post("/v1/transfers", amount=1200, currency="usd", **share)
    t.post(f"{transfer.path}/reversals", amount=200)
    t.refused("POST", f"{transfer.path}/reversals", amount=1001)
    t.get(transfer.path)


def _enabled_seller(t: Recorder) -> Created:
    seller = t.post(
        "/v1/accounts",
        **_NEW,
        type="custom",
        business_type="individual",
        business_profile={"mcc": "5734", "url": "https://accessible.stripe.com"},
        individual={
            "first_name": "Test",
            "last_name": "Seller",
            "email": "seller@example.com",
            "phone": "0000000000",
            "dob": {"year": 1902, "month": 1, "day": 1},
            "id_number": "222222222",
            "address": ADDRESS | {"line1": "address_full_match_sync"},
        },
        external_account="btok_us_verified",
        tos_acceptance={"date": START, "ip": "203.0.113.7"},
        settings={"payouts": {"schedule": {"interval": "manual"}}},
    )
    t.until(seller.path, lambda seller: seller["charges_enabled"] and seller["payouts_enabled"])
    return seller
