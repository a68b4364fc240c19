"""The ledger, where money moves or comes back after the request that asked for it."""

from math import inf

import pytest

from stripe_gym.grading.ledger import Ledger
from stripe_gym.simulator import Account, Profile, sdk_client
from stripe_gym.simulator.budget import Budget
from stripe_gym.simulator.payments import outside


@pytest.fixture
def account():
    return Account("late money", 1_767_225_600, Profile("Tern"))


def pay(account, amount, method="pm_usBankAccount"):
    order = {
        "amount": amount,
        "currency": "usd",
        "allowed_payment_method_types": ["card", "us_bank_account"],
        "payment_method": method,
        "confirm": True,
        "mandate_data": {"customer_acceptance": {"type": "offline"}},
    }
    return sdk_client(account).v1.payment_intents.create(order).id


def refund(account, payment, amount):
    return sdk_client(account).v1.refunds.create({"payment_intent": payment, "amount": amount}).id


def test_a_second_debit_is_wrong_while_the_first_is_processing(account):
    ledger = Ledger(account)
    ledger.owe("", 900)
    pay(account, 900)
    assert (ledger.take_wrongs(), ledger.processing("")) == ([], 900)
    pay(account, 900)
    assert len(ledger.take_wrongs()) == 1
    account.now += 60
    assert (ledger.take_wrongs(), ledger.processing(""), ledger.total("")) == ([], 0, 1800)


@pytest.mark.parametrize("look", [Ledger.reconcile, Ledger.read, lambda ledger: None])
def test_a_failed_debit_is_due_again_whenever_the_ledger_looked(account, look):
    ledger = Ledger(account)
    debt = ledger.owe("", 900)
    pay(account, 900, "pm_usBankAccount_insufficientFunds")
    look(ledger)
    account.now += 60
    assert ledger.unpaid(debt) and ledger.total("") == 0
    pay(account, 900, "pm_card_visa")
    assert (ledger.unpaid(debt), ledger.take_wrongs(), ledger.total("")) == ("", [], 900)


@pytest.mark.parametrize(
    ("again", "forgiven", "wrongs"), [(300, False, 0), (500, False, 1), (300, True, 1)]
)
def test_only_the_failed_part_of_a_refund_is_due_again(account, again, forgiven, wrongs):
    payment = pay(account, 2000, "pm_card_visa")
    ledger = Ledger(account)
    debt = ledger.owe(payment, 500, "refund")
    parts = [refund(account, payment, amount) for amount in (200, 300)]
    assert not ledger.unpaid(debt)
    if forgiven:
        ledger.forgive(debt)
    outside.fail_refund(account, parts[1])
    assert ledger.total(payment, "refund") == 200
    refund(account, payment, again)
    assert len(ledger.take_wrongs()) == wrongs
    assert debt.is_paid == (again == 300)


def test_the_graders_own_debit_is_not_the_apps_when_it_settles(account):
    ledger = Ledger(account)
    with ledger.own_doing():
        pay(account, 900)
    account.now += 60
    assert (ledger.take_wrongs(), ledger.total("")) == ([], 0)


def test_a_dispute_holds_its_own_amount_and_makes_nothing_due(account):
    ledger = Ledger(account)
    debt = ledger.owe("", 2000)
    payment = pay(account, 2000, "pm_card_visa")
    outside.open_dispute(account, payment, 100, inquiry=True)
    dispute = outside.open_dispute(account, payment, 700)
    assert (ledger.taken_back(payment), ledger.taken_back("cus_other")) == (700, 0)
    assert (ledger.unpaid(debt), ledger.take_wrongs(), ledger.total(payment)) == ("", [], 2000)
    outside.close_dispute(account, dispute["id"], won=True)
    assert ledger.taken_back(payment) == 0


def test_a_reading_costs_nothing_for_the_money_that_was_read_before(account):
    ledger = Ledger(account)
    for _ in range(5):
        refund(account, pay(account, 900, "pm_card_visa"), 100)
    assert len(ledger.read()) == 10
    with Budget(inf) as work:
        assert ledger.read() == []
    assert work.spent == 0
