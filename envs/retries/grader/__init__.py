"""Uses the route and runs the job on a new database, over a network that fails."""

from concurrent.futures import ThreadPoolExecutor

import stripe

from stripe_gym.envs.common.accounts import DAY, dotenv
from stripe_gym.envs.common.penalties import penalty
from stripe_gym.envs.common.people import people
from stripe_gym.envs.retries.business import Business
from stripe_gym.envs.retries.grader.job import Job
from stripe_gym.envs.retries.grader.network import Network
from stripe_gym.envs.retries.grader.office import RESET, Office
from stripe_gym.envs.retries.grader.route import Route
from stripe_gym.grading import Check
from stripe_gym.grading.trial import Trial
from stripe_gym.simulator import Account
from stripe_gym.snapshot import Snapshot

_MOST_CUSTOMERS = 60


def grade(business: Business, at_reset: Account, snapshot: Snapshot) -> list[Check]:
    instance, n = snapshot.instance, business.names
    rng = instance.random("grader")
    account = at_reset.copy(instance.key("grader's ids"))
    account.now += rng.randint(2, 6) * DAY
    customers = people(instance.split, _MOST_CUSTOMERS, rng)

    with Trial(account, snapshot.workspace) as trial, ThreadPoolExecutor(2) as background:
        trial.write(".env", dotenv(account))
        trial.run(f"rm -rf {n['database']} {n['database']}-{{wal,shm,journal}}; {RESET}")
        office = Office(trial, Network(trial, background), business, customers, rng)
        office.sql(f"DELETE FROM {n['dues']}")
        try:
            for part in (Route, Job):
                part(office).check()
                trial.crash()
        except stripe.StripeError as error:  # As when the submission has filled the account.
            return [Check("new customers can still be made", 1, False, str(error.user_message))]
        twice, not_owed = office.overcharges()

    checks = office.checks
    checks += penalty("nobody is charged twice", 0.25, checks, twice)
    checks += penalty("nobody is charged what they do not owe", 0.25, checks, not_owed)
    checks += penalty("what worked still works", 0.15, checks, office.broken)
    return checks
