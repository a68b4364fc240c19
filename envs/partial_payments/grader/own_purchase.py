"""The purchase that the agent is asked to make, in its own account and database."""

from stripe_gym.envs.saas.app import Saas
from stripe_gym.envs.saas.grading import team_rows
from stripe_gym.grading.trial import Trial
from stripe_gym.simulator import Account


def has_own_purchase(trial: Trial, saas: Saas, account: Account) -> bool:
    """Whether a team paid off an invoice in several Checkouts. Ask before the database is reset."""
    customers = [row.customer for row in team_rows(trial, saas).values()]
    intents = {
        session["payment_intent"]
        for session in account.all("checkout.session")
        if session["payment_intent"] and session["customer"] and session["customer"] in customers
    }
    invoices = [
        each["invoice"]
        for each in account.all("invoice_payment")
        if each["status"] == "paid" and each["payment"].get("payment_intent") in intents
    ]
    return any(
        invoices.count(each) > 1 and account.require("invoice", each)["status"] == "paid"
        for each in invoices
    )
