from django.db import transaction

from accounts.models import ADMIN, BILLING, MEMBER, OWNER, Account, Member
from billing import changes, lookup
from core.dates import today
from core.errors import Conflict
from core.rows import update
from core.tokens import digest, new_token

ASSIGNABLE_ROLES = (BILLING, MEMBER)
SEATED_ROLES = (OWNER, ADMIN, MEMBER)


def seats_in_use(account: Account) -> int:
    return account.members.current().filter(role__in=SEATED_ROLES).count()


def seat_limit(account: Account) -> int:
    subscription = lookup.live_subscription(account)
    if subscription is None:
        return 1
    return min(subscription.seats, subscription.next_seats or subscription.seats)


def has_free_seat(account: Account) -> bool:
    return seats_in_use(account) < seat_limit(account)


def with_email(email: str) -> Member | None:
    return Member.objects.current().filter(email__iexact=email).first()


def enrol(account: Account, email: str, role: str) -> tuple[Member, str]:
    """Call it in a transaction."""
    _check_email_is_free(email)
    token = new_token("mem")
    member = Member.objects.create(
        account=account,
        email=email,
        role=role,
        token_hash=digest(token),
        joined_on=today(),
    )
    return member, token


def add(account: Account, email: str, role: str, *, buy_seat: bool) -> tuple[Member, str]:
    _check_email_is_free(email)
    if role in SEATED_ROLES and not has_free_seat(account):
        if not buy_seat:
            raise _no_free_seat()
        changes.set_seats(lookup.require_live(account), seats_in_use(account) + 1)
    with transaction.atomic():
        return enrol(account, email, role)


def change_role(member: Member, role: str) -> None:
    _check_not_owner(member)
    needs_seat = role in SEATED_ROLES and member.role not in SEATED_ROLES
    if needs_seat and not has_free_seat(member.account):
        raise _no_free_seat()
    update(member, role=role)


def remove(member: Member) -> None:
    _check_not_owner(member)
    update(member, removed_on=today())


def _check_email_is_free(email: str) -> None:
    if with_email(email):
        raise Conflict("email_taken", "Somebody already uses this email address.")


def _check_not_owner(member: Member) -> None:
    if member.role == OWNER:
        raise Conflict("owner_required", "An account needs its owner.")


def _no_free_seat() -> Conflict:
    return Conflict("no_free_seat", "Every seat is taken.")
