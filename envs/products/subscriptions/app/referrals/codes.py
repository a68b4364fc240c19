import secrets

from accounts.models import Account
from referrals.models import Code

# No letters or digits that look alike, since people read these aloud.
_ALPHABET = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"
_LENGTH = 10


def code_of(account: Account) -> str:
    fresh = "".join(secrets.choice(_ALPHABET) for _ in range(_LENGTH))
    row, _ = Code.objects.get_or_create(account=account, defaults={"code": fresh})
    return row.code


def owner_of(code: str) -> Account | None:
    row = Code.objects.filter(code=code.upper()).select_related("account").first()
    return row.account if row else None
