"""The billing run: finds the accounts that have work due, and does all of it for each in turn."""

import logging
from dataclasses import dataclass, field
from datetime import UTC, datetime

import stripe

from accounts import customers
from accounts.models import Account
from billing import dunning, purchases, refunds, renewals
from billing.exclusive import exclusive
from contracts import instalments as contracts  # <feature contracts/>
from core.errors import Busy
from disputes import verdicts as disputes  # <feature disputes/>
from jobs import reminders
from jobs.models import Run
from jobs.renewal_reminders import remind_of_renewal, renewing_soon  # <feature renewal_reminders/>
from legacy import classic
from referrals import program as referrals  # <feature referrals/>
from topups import buying as topups  # <feature topups/>
from topups import returns as topup_returns  # <feature topups/>

log = logging.getLogger(__name__)


@dataclass
class Summary:
    accounts: int = 0
    skipped: int = 0
    failed: list[int] = field(default_factory=list)


def run() -> Summary:
    started_at = datetime.now(UTC)
    summary = Summary()
    for account in Account.objects.filter(pk__in=accounts_with_work()):
        try:
            with exclusive(account):
                work_on(account)
        except Busy:
            summary.skipped += 1
        except stripe.StripeError as failure:
            log.warning("Account %s waits for Stripe: %s", account.pk, type(failure).__name__)
            summary.failed.append(account.pk)
        except Exception:
            log.exception("The run has failed for account %s", account.pk)
            summary.failed.append(account.pk)
        else:
            summary.accounts += 1

    if summary.accounts or summary.failed:
        Run.objects.create(started_at=started_at, finished_at=datetime.now(UTC), **vars(summary))
    return summary


def accounts_with_work() -> set[int]:
    return set().union(
        purchases.interrupted(),
        topups.interrupted(),  # <feature topups/>
        customers.out_of_date(),
        refunds.due(),
        topup_returns.due(),  # <feature topups/>
        disputes.due(),  # <feature disputes/>
        classic.accounts_to_stop(),
        contracts.due(),  # <feature contracts/>
        dunning.due(),
        renewals.due(),
        reminders.due(),
        renewing_soon(),  # <feature renewal_reminders/>
        referrals.due(),  # <feature referrals/>
    )


def work_on(account: Account) -> None:
    customers.push_details(account)
    refunds.send_due(account)
    topup_returns.send_due(account)  # <feature topups/>
    disputes.act_on_losses(account)  # <feature disputes/>
    classic.stop_billing(account)
    contracts.catch_up(account)  # <feature contracts/>
    dunning.chase(account)
    dunning.present_new(account)
    renewals.catch_up(account)
    reminders.send(account)
    remind_of_renewal(account)  # <feature renewal_reminders/>
    referrals.decide(account)  # <feature referrals/>
