"""Who a request comes from, and what their role allows."""

from collections.abc import Callable, Collection
from functools import wraps
from typing import Any

from django.http import HttpRequest

from accounts.models import ADMIN, BILLING, MEMBER, OWNER, Account, Member
from core.errors import Forbidden, Unauthorized
from core.http import Call, View, bearer_token, is_from_our_pages
from core.tokens import digest

COOKIE = "member"
COOKIE_SECONDS = 30 * 86400

EVERYONE = (OWNER, ADMIN, BILLING, MEMBER)
PAYERS = (OWNER, ADMIN, BILLING)


class MemberCall(Call):
    def __init__(self, request: HttpRequest, member: Member) -> None:
        super().__init__(request)
        self.member = member
        self.account: Account = member.account


def member_with_token(token: str) -> Member | None:
    return _member(token_hash=digest(token)) if token else None


def member_with_cookie(request: HttpRequest) -> Member | None:
    member_id = request.get_signed_cookie(COOKIE, None, max_age=COOKIE_SECONDS)
    return _member(pk=member_id) if member_id else None


def _member(**conditions: Any) -> Member | None:
    return Member.objects.current().select_related("account").filter(**conditions).first()


def _for_roles(roles: Collection[str]) -> Callable[[View], View]:
    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, **arguments: Any) -> Any:
            member = member_with_token(bearer_token(request))
            if member is None and is_from_our_pages(request):
                member = member_with_cookie(request)
            if member is None:
                raise Unauthorized
            if member.role not in roles:
                raise Forbidden
            return view(MemberCall(request, member), **arguments)

        return guarded

    return decorate


any_member = _for_roles(EVERYONE)
payers = _for_roles(PAYERS)
owner_only = _for_roles((OWNER,))
