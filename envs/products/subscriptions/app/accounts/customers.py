"""The Stripe customer behind an account."""

from django.db.models import F

from accounts.models import Account
from core.gateway import api, label
from core.rows import account_ids, update


def ensure_customer(account: Account) -> str:
    """Call it under the account's lock."""
    if not account.stripe_customer:
        update(account, stripe_customer=_made_earlier(account) or _create(account))
    return account.stripe_customer


def _made_earlier(account: Account) -> str:
    if not account.stripe_email:
        return ""
    candidates = api().customers.list({"email": account.stripe_email, "limit": 100})
    for customer in candidates.auto_paging_iter():
        if label(customer.to_dict(), "account") == str(account.pk):
            return customer.id
    return ""


def _create(account: Account) -> str:
    update(account, stripe_email=account.billing_email)
    customer = api().customers.create(
        {
            "name": account.name,
            "email": account.billing_email,
            "metadata": {"account": str(account.pk)},
        }
    )
    return customer.id


def push_details(account: Account) -> None:
    if not account.stripe_customer or account.stripe_email == account.billing_email:
        return
    api().customers.update(
        account.stripe_customer, {"name": account.name, "email": account.billing_email}
    )
    update(account, stripe_email=account.billing_email)


def out_of_date() -> set[int]:
    known = Account.objects.exclude(stripe_customer="")
    return account_ids(known.exclude(stripe_email=F("billing_email")), "id")


def account_of(customer_id: str | None) -> Account | None:
    if not customer_id:
        return None
    return Account.objects.filter(stripe_customer=customer_id).first()
