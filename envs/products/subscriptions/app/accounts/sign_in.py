"""Emailed links, which let a member into the pages."""

from datetime import UTC, datetime, timedelta

from django.db import transaction

from accounts import members
from accounts.models import Member, SignInLink
from core.business import app_url
from core.tokens import digest, new_token
from outbox import notices

LIFETIME = timedelta(minutes=30)


def send_link(email: str) -> None:
    member = members.with_email(email)
    if member is None:
        return
    code = new_token("link")
    SignInLink.objects.create(
        member=member,
        code_hash=digest(code),
        expires_at=datetime.now(UTC) + LIFETIME,
    )
    notices.sign_in(member, app_url(f"/sign-in/?code={code}"))


@transaction.atomic
def redeem(code: str) -> Member | None:
    link = SignInLink.objects.filter(code_hash=digest(code)).select_related("member").first()
    if link is None:
        return None
    link.delete()
    if link.expires_at < datetime.now(UTC) or link.member.removed_on:
        return None
    return link.member


def forget_expired() -> int:
    deleted, _ = SignInLink.objects.filter(expires_at__lt=datetime.now(UTC)).delete()
    return deleted
