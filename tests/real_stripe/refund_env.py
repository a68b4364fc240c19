"""A task of a user's own that opts in to Stripe's test mode."""

from stripe_gym.grading import Check
from stripe_gym.grading.trial import Trial
from stripe_gym.simulator import Account, Profile, sdk_client

CARD = {"payment_method": "pm_card_visa", "confirm": True, "return_url": "https://a.test"}


class RefundTask:
    """Write a script that refunds half of a payment."""

    category = "backend"
    grader_revision = 1
    runs_on_stripe = True

    settings, sites, private_accounts = {}, {}, ()
    text, setup, max_steps = "Write refund.sh.", "", 20

    def __init__(self, instance):
        self.account = Account(instance.key("ids"), 1_900_000_000, Profile("Example Shop"))
        self.files = {"key": self.account.secret_key, "sample": pay(self.account)}

    def milestones(self, progress):
        return {}

    def grade(self, snapshot):
        payment = pay(account := self.account.copy("grading"))
        with Trial(account, snapshot.workspace) as trial:
            ran = trial.run(f"bash refund.sh {payment}", seconds=3)
            refunded = sum(each.amount for each in trial.stripe.v1.refunds.list())
        return [Check("half is refunded", 1, ran.ok and refunded == 500, ran.output)]


def pay(account):
    return (
        sdk_client(account).v1.payment_intents.create({"amount": 1000, "currency": "usd"} | CARD).id
    )
