"""A customer who pays by bank debit, where an app's Checkout offers one, and whose bank refuses."""

from collections.abc import Iterator
from contextlib import contextmanager

from stripe_gym.grading import Grader
from stripe_gym.host import runtime
from stripe_gym.simulator.checkout.attempts import attempt, last_purchase
from stripe_gym.simulator.checkout.sessions import require_session
from stripe_gym.simulator.payments import outside
from stripe_gym.simulator.store import Json
from stripe_gym.staging.checkout import debit_method
from stripe_gym.staging.checkout import debit_offered as debit_offered


@contextmanager
def failing_debit(g: Grader, session_id: str) -> Iterator[None]:
    """Sends again, with a debit, a form whose card was declined. It fails as the block ends."""
    account = g.account

    def send() -> Json:
        session = require_session(account, session_id)
        # It fails in the end, even if the account's time moves on meanwhile.
        method = debit_method(debit_offered(session), "fails")
        return attempt(account, session, last_purchase(account, session), method, {}) or {}

    def refuse() -> None:
        account.catch_up()
        if account.require("payment_intent", intent["id"])["status"] == "processing":
            outside.return_debit(account, intent["id"])

    with g.ledger.own_doing():
        intent = runtime.call(send)
    yield
    runtime.call(refuse)
