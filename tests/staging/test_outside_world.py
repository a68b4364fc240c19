import pytest

ITEM = (
    *("line_items[0][quantity]=1", "line_items[0][price_data][currency]=usd"),
    *(
        "line_items[0][price_data][unit_amount]=900",
        "line_items[0][price_data][product_data][name]=A",
    ),
)
SESSION = ("checkout/sessions", "mode=payment", "success_url=https://a.test", *ITEM)
CHARGE = (
    "payment_intents",
    "amount=900",
    "currency=usd",
    "confirm=true",
    "return_url=https://a.test",
)


def states(said):
    """Each line without its id."""
    return [line.partition(" ")[2] for line in said.splitlines()]


def charge(stage, *fields, card="pm_card_bypassPending", seller=None):
    return stage.post(*CHARGE, f"payment_method={card}", *fields, seller=seller)["id"]


def test_a_session_is_declined_challenged_and_paid(stage):
    stage.sh("staging webhooks subscribe checkout.session.completed")
    session = stage.post(*SESSION, "shipping_address_collection[allowed_countries][]=CA")
    pay = f"staging pay '{session['url']}'"
    declined = stage.sh(f"{pay} --card '4000 0000 0000 0002'")
    assert states(declined) == ["open unpaid", "requires_payment_method generic_decline"]
    for answer, state in (("fail", "requires_payment_method"), ("pass", "succeeded")):
        intent, status = stage.sh(f"{pay} --card 4000002760003184").split()[-2:]
        assert status == "requires_action"
        assert stage.sh(f"staging 3ds {answer} {intent}").split()[1] == state
    assert stage.heard() == ["checkout.session.completed"]
    assert f"{session['id']} is complete" in stage.sh(pay)


def test_a_payment_link_is_paid_by_id_and_by_address(stage):
    price = stage.post("prices", "currency=usd", "unit_amount=900", "product_data[name]=A")["id"]
    link = stage.post("payment_links", f"line_items[0][price]={price}", "line_items[0][quantity]=1")
    for name in (link["id"], f"'{link['url']}?client_reference_id=7' --email ada@example.com"):
        assert states(stage.sh(f"staging pay {name}")) == ["complete paid", "succeeded"]
    newest = stage.all("checkout.session")[0]
    assert newest["client_reference_id"] == "7"
    assert newest["customer_details"]["email"] == "ada@example.com"


@pytest.mark.parametrize(
    ("ending", "then", "status", "disputes"),
    [
        ("fails", "staging debit settle $id", "succeeded", 0),
        ("fails", "staging wait 1m", "requires_payment_method", 0),
        ("succeeds", "staging debit return $id --reason no_account", "requires_payment_method", 0),
        ("succeeds", "staging wait 1m; staging debit return $id", "succeeded", 1),
    ],
)
def test_a_debit_settles_or_is_returned(stage, ending, then, status, disputes):
    session = stage.post(*SESSION, "allowed_payment_method_types[]=us_bank_account")["id"]
    said = stage.sh(f"id=$(staging pay {session} --debit {ending} | grep -o 'pi_\\w*'); {then}")
    assert "exit status" not in said
    assert (stage.all("payment_intent")[0]["status"], len(stage.all("dispute"))) == (
        status,
        disputes,
    )


def test_refunds_and_disputes(stage):
    payment = charge(stage)
    refund = stage.sh(f"staging refund dashboard {payment} --amount 200").split()[0]
    assert stage.all("refund")[0]["amount"] == 200
    assert stage.sh(f"staging refund fail {refund}") == f"{refund} failed"
    dispute, state = stage.sh(f"staging dispute open {payment} --inquiry --reason general").split()
    assert state == "warning_needs_response"
    said = stage.sh(f"staging dispute escalate {dispute}; staging dispute win {dispute}")
    assert states(said) == ["needs_response", "won"]
    other = stage.sh(f"staging dispute open {charge(stage)} --amount 300").split()[0]
    assert stage.sh(f"staging dispute lose {other}") == f"{other} lost"
    assert stage.sh(f"staging dispute warn {payment}").startswith("issfr_")


def test_a_saved_card_declines_expires_and_recovers(stage):
    customer = stage.post("customers")["id"]
    card = stage.post("payment_methods/pm_card_visa/attach", f"customer={customer}")["id"]
    pay = stage.curl(*CHARGE, f"customer={customer}", f"payment_method={card}")
    outcomes = {
        "decline --reason insufficient_funds": "insufficient_funds",
        "accept": "succeeded",
        "expire": "expired_card",
        "renew": "succeeded",
    }
    for change, outcome in outcomes.items():
        said = stage.sh(
            f"staging card {change} {card}; {pay} | jq -r '.error.decline_code//.status'"
        )
        assert said == f"{card} done\n{outcome}"


def test_a_seller_is_onboarded_asked_for_more_and_has_a_payout_fail(stage):
    able = (f"capabilities[{name}][requested]=true" for name in ("card_payments", "transfers"))
    seller = stage.post("accounts", "type=express", "country=US", *able)["id"]
    said = stage.sh(f"staging seller onboard {seller}")
    assert said == f"{seller} charges_enabled=true payouts_enabled=true due=nothing"
    payment = charge(stage, seller=seller)
    payout = stage.post("payouts", "amount=100", "currency=usd", seller=seller)["id"]
    assert stage.sh(f"staging payout fail {payout} --reason no_account") == f"{payout} failed"
    assert states(stage.sh(f"staging dispute open {payment}")) == ["needs_response"]
    said = stage.sh(f"staging seller require {seller} business_profile.url --within 1h")
    assert "charges_enabled=true" in said and said.endswith("business_profile.url,external_account")
    stage.sh("staging wait 2h")
    assert not stage.account.require("account", seller)["charges_enabled"]


def test_a_session_is_priced_as_its_page_would(stage):
    rate = stage.post("tax_rates", "display_name=VAT", "percentage=10", "inclusive=false")["id"]
    exempt = stage.post("customers", "tax_exempt=exempt", "email=ada@example.com")["id"]
    coupon = stage.post("coupons", "percent_off=100")["id"]
    for field in ("", f"customer={exempt}", f"discounts[0][coupon]={coupon}"):
        session = stage.post(*SESSION, f"line_items[0][tax_rates][]={rate}&{field}")["id"]
        assert states(stage.sh(f"staging pay {session}"))[0].startswith("complete")
    assert [each["amount"] for each in stage.all("charge")] == [900, 990]
    assert not stage.all("setup_intent")
