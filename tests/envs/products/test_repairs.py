"""Who counts as whole, and which movements of money are harm."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stripe_gym.envs.products import checking
from stripe_gym.envs.products.live.books import Books
from stripe_gym.envs.products.live.repairs import Repairs
from stripe_gym.envs.products.live.traffic import Complaint, Month
from stripe_gym.envs.products.product import PRODUCTS
from stripe_gym.simulator import Account, Profile
from stripe_gym.simulator.payments import outside
from stripe_gym.simulator.sdk import connect

COMPANY = checking.whole(PRODUCTS["tickets"], 0).company
ADA = "ada@example.com usd"


def repairs(before, after, charged=()):
    return Repairs(COMPANY, dues(before), dues(after), list(charged))


def dues(amount):
    return {ADA: amount} if amount else {}


@pytest.mark.parametrize(
    ("before", "after", "is_harm"),
    [
        *[(500, after, False) for after in (500, 200, 0)],
        *[(500, after, True) for after in (-1, 501)],
        *[(0, after, True) for after in (-1, 1)],
        *[(-500, after, False) for after in (-500, 0)],
        *[(-500, after, True) for after in (-501, 1)],
    ],
)
def test_money_may_move_only_towards_what_was_owed(before, after, is_harm):
    assert bool([*repairs(before, after).harms()]) == is_harm


def test_a_charge_is_harm_even_once_it_is_refunded():
    assert "was charged" in next(repairs(0, 0, [ADA]).harms()).detail
    assert [*repairs(-500, 0, [ADA]).harms()] == []


@pytest.mark.parametrize(
    ("after", "later", "is_whole"),
    [(0, 0, True), (500, 0, True), (0, 300, True), (1, 1, False), (0, -500, False)],
)
def test_the_app_may_pay_in_the_month_after_but_not_again(after, later, is_whole):
    judged = repairs(500, after)
    assert judged.is_whole(ADA, dues(later)).passed == is_whole
    assert bool([*judged.paid_again(dues(later))]) == (later < 0)


def test_collecting_from_someone_who_had_too_much_is_a_flaw():
    assert "had had 5.00 USD too much" in repairs(-500, -200).taken_back()
    assert [repairs(*each).taken_back() for each in ((-500, -500), (500, 0), (0, 0))] == [""] * 3


def test_a_month_goes_wrong_by_a_complaint_or_by_new_dues():
    judged = repairs(500, 200)
    assert judged.month_problem(Month(), dues(200)) == judged.month_problem(Month(), {}) == ""
    assert "2.01 USD short" in judged.month_problem(Month(), dues(201))
    assert judged.month_problem(Month([Complaint("paying", "500")]), dues(200)) == "paying: 500"


FATES = ("kept", "refunded", "refund failed", "open", "lost", "won", "declined", "held")


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(FATES), st.integers(100, 9999)), min_size=1, max_size=6))
def test_the_books_read_from_stripe_what_someone_has_really_paid(payments):
    account = Account("books", 1_800_000_000, Profile("Shop"))
    api, books, expected = connect(account).v1, Books({}), 0
    customer = api.customers.create({"email": "Ada@Example.com"}).id
    for fate, amount in payments:
        part = amount // 3
        terms = {"amount": amount, "currency": "usd", "customer": customer, "confirm": True}
        terms |= {"allowed_payment_method_types": ["card"], "payment_method": "pm_card_visa"}
        if fate == "declined":
            with pytest.raises(Exception, match="declined"):
                api.payment_intents.create(terms | {"payment_method": "pm_card_chargeDeclined"})
            continue
        if fate == "held":
            api.payment_intents.cancel(
                api.payment_intents.create(terms | {"capture_method": "manual"}).id
            )
            continue
        paid = api.payment_intents.create(terms).id
        if fate.startswith("refund"):
            refund = outside.refund_in_dashboard(account, paid, part)
            if fate == "refund failed":
                outside.fail_refund(account, refund["id"])
        elif fate != "kept":
            dispute = outside.open_dispute(account, paid, part)
            if fate != "open":
                outside.close_dispute(account, dispute["id"], won=fate == "won")
        expected += amount - part * (fate in ("refunded", "open", "lost"))
    assert books.paid(account)[ADA] == expected
    api.customers.delete(customer)
    assert Books.from_bytes(books.to_bytes()).paid(account)[ADA] == expected
