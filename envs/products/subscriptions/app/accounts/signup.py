from django.db import transaction

from accounts import details, members
from accounts.models import OWNER, Account
from core.dates import today
from core.fields import Fields
from outbox import notices
from referrals import program as referrals  # <feature referrals/>


def open_account(fields: Fields) -> tuple[Account, str]:
    """Returns the account and its owner's token."""
    email = fields.email("email")
    with transaction.atomic():
        account = Account.objects.create(
            name=fields.text("name"),
            billing_email=email,
            country=details.read_country(fields),
            tax_id=details.read_tax_id(fields),
            created_on=today(),
        )
        _, token = members.enrol(account, email, OWNER)
    return account, token


@transaction.atomic
def sign_up(fields: Fields) -> tuple[Account, str]:
    account, token = open_account(fields)
    referrals.record(account, fields.optional_text("referral_code"))  # <feature referrals/>
    notices.welcome(account)
    return account, token
