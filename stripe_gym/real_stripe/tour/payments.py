"""Payments, refunds and disputes."""

from stripe_gym.real_stripe.recorder import Recorder
from stripe_gym.real_stripe.tour.common import CARD_PAYMENT, SITE, has_data, pay


def payment(t: Recorder) -> None:
    intent = t.post("/v1/payment_intents", **CARD_PAYMENT, amount=1500)
    t.post(intent.path, amount=2000, description="Order 1")
    paid = t.post(f"{intent.path}/confirm", payment_method="pm_card_visa")
    charge = t.get(f"/v1/charges/{paid['latest_charge']}", expand=["balance_transaction"])
    t.get("/v1/balance_transactions", source=charge["id"])
    t.glance("/v1/balance")
    t.refused("POST", f"{intent.path}/confirm")
    t.refused("POST", f"{intent.path}/cancel")

    token = t.post("/v1/test_helpers/confirmation_tokens", payment_method="pm_card_visa")
    t.get(f"/v1/confirmation_tokens/{token.id}")
    t.post(
        "/v1/payment_intents", **CARD_PAYMENT, amount=900, confirmation_token=token.id, confirm=True
    )


def hold(t: Recorder) -> None:
    intent = pay(t, capture_method="manual")
    t.refused("POST", f"{intent.path}/capture", amount_to_capture=2001)
    t.post(f"{intent.path}/capture", amount_to_capture=1200, expand=["latest_charge"])
    released = pay(t, capture_method="manual")
    t.post(f"{released.path}/cancel", cancellation_reason="abandoned", expand=["latest_charge"])


def declines(t: Recorder) -> None:
    intent = t.post("/v1/payment_intents", **CARD_PAYMENT, amount=2000)
    for reason in ("", "InsufficientFunds", "ExpiredCard", "IncorrectCvc"):
        card = f"pm_card_chargeDeclined{reason}"
        t.refused("POST", f"{intent.path}/confirm", payment_method=card)
    t.get("/v1/charges", payment_intent=intent.id, limit=1)
    pay(t, "pm_card_authenticationRequired", return_url=SITE)
    t.refused("POST", "/v1/payment_intents", **CARD_PAYMENT, amount=49)


def saved_card(t: Recorder) -> None:
    customer = t.post("/v1/customers")
    cards = {"customer": customer.id, "allowed_payment_method_types": ["card"]}
    setup = t.post("/v1/setup_intents", **cards)
    saved = t.post(f"{setup.path}/confirm", payment_method="pm_card_visa")
    t.get("/v1/setup_attempts", setup_intent=setup.id)
    pay(t, saved["payment_method"], customer=customer.id, off_session=True)
    t.post(f"{t.post('/v1/setup_intents', **cards).path}/cancel")

    strict = t.post(
        "/v1/payment_methods/pm_card_authenticationRequired/attach", customer=customer.id
    )
    away = {"customer": customer.id, "payment_method": strict.id, "off_session": True}
    t.refused("POST", "/v1/payment_intents", **CARD_PAYMENT, **away, amount=2000, confirm=True)


def bank_debit(t: Recorder) -> None:
    bank = {
        "account_holder_type": "individual",
        "routing_number": "110000000",
        "account_number": "000123456789",
    }
    setup = t.post(
        "/v1/setup_intents",
        customer=t.post("/v1/customers").id,
        allowed_payment_method_types=["us_bank_account"],
        payment_method_data={
            "type": "us_bank_account",
            "us_bank_account": bank,
            "billing_details": {"name": "Test Buyer", "email": "buyer@example.com"},
        },
        mandate_data={"customer_acceptance": {"type": "offline"}},
        confirm=True,
    )
    t.refused("POST", f"{setup.path}/verify_microdeposits", descriptor_code="SM00ZZ")
    verified = t.post(f"{setup.path}/verify_microdeposits", descriptor_code="SM11AA")
    t.get(f"/v1/mandates/{verified['mandate']}")


def direct_charge(t: Recorder) -> None:
    charge = t.post("/v1/charges", amount=2000, currency="usd", source="tok_visa", capture=False)
    t.post(f"{charge.path}/capture")
    t.post(charge.path, metadata={"order": "1"})
    t.refused("POST", f"{charge.path}/capture")


def refunds(t: Recorder) -> None:
    intent = pay(t)
    charge = f"/v1/charges/{intent['latest_charge']}"
    refund = t.post("/v1/refunds", payment_intent=intent.id, amount=500, reason="duplicate")
    t.post(refund.path, metadata={"ticket": "1"})
    t.refused("POST", f"{refund.path}/cancel")
    t.refused("POST", "/v1/refunds", payment_intent=intent.id, amount=1501)
    t.get(charge)
    t.post("/v1/refunds", charge=intent["latest_charge"], expand=["balance_transaction"])
    t.refused("POST", "/v1/refunds", payment_intent=intent.id)
    t.get(f"{charge}/refunds")
    t.get(charge)

    failing = t.post("/v1/refunds", payment_intent=pay(t, "pm_card_refundFail").id)
    t.until(failing.path, lambda refund: refund["status"] == "failed")


def dispute(t: Recorder) -> None:
    def disputed() -> tuple[str, str]:
        intent = pay(t, "pm_card_createDispute")
        page = t.until("/v1/disputes", has_data, payment_intent=intent.id)
        return intent["latest_charge"], f"/v1/disputes/{page['data'][0]['id']}"

    charge, path = disputed()
    t.get(f"/v1/charges/{charge}/dispute")
    t.refused("POST", "/v1/refunds", charge=charge)
    t.post(path, evidence={"uncategorized_text": "winning_evidence"}, submit=True)
    t.until(path, lambda dispute: dispute["status"] == "won")

    _, path = disputed()
    t.post(f"{path}/close")


def fraud_warning(t: Recorder) -> None:
    intent = pay(t, "pm_card_createIssuerFraudRecord")
    t.until("/v1/radar/early_fraud_warnings", has_data, payment_intent=intent.id)
