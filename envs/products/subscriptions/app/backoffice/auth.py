"""Who among the staff a request comes from."""

import hmac
from collections.abc import Callable, Collection
from datetime import UTC, datetime
from functools import wraps
from typing import Any

from django.conf import settings
from django.http import HttpRequest

from backoffice.models import FINANCE, SUPPORT, AuditEntry, StaffUser
from core.business import setting
from core.errors import Forbidden, Unauthorized
from core.http import Call, View, bearer_token, is_from_our_pages
from core.money import display
from core.tokens import digest

COOKIE = "staff"
COOKIE_SECONDS = 12 * 3600
ROLES = (FINANCE, SUPPORT)


class StaffCall(Call):
    def __init__(self, request: HttpRequest, staff: StaffUser) -> None:
        super().__init__(request)
        self.staff = staff

    def require_finance(self) -> None:
        if not self.staff.is_finance:
            raise Forbidden

    def check_may_give(self, amount: int) -> None:
        limit = setting("support_limit")
        if amount > limit and not self.staff.is_finance:
            raise Forbidden(f"Support can give at most {display(limit)}. Please ask finance.")


def staff_with_token(token: str) -> StaffUser | None:
    return _staff(digest(token)) if token else None


def staff_with_cookie(request: HttpRequest) -> StaffUser | None:
    token_hash = request.get_signed_cookie(COOKIE, None, max_age=COOKIE_SECONDS)
    return _staff(token_hash) if token_hash else None


def _staff(token_hash: str) -> StaffUser | None:
    if hmac.compare_digest(token_hash, digest(settings.STAFF_TOKEN)):
        return StaffUser(name="Finance", role=FINANCE, token_hash=token_hash)
    return StaffUser.objects.filter(token_hash=token_hash, removed_on=None).first()


def _for_roles(roles: Collection[str]) -> Callable[[View], View]:
    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, **arguments: Any) -> Any:
            staff = staff_with_token(bearer_token(request))
            if staff is None and is_from_our_pages(request):
                staff = staff_with_cookie(request)
            if staff is None:
                raise Unauthorized
            if staff.role not in roles:
                raise Forbidden
            answer = view(StaffCall(request, staff), **arguments)
            if request.method != "GET":
                AuditEntry.objects.create(
                    at=datetime.now(UTC),
                    actor=staff.name,
                    action=view.__name__,
                    path=request.path[:300],
                )
            return answer

        return guarded

    return decorate


any_staff = _for_roles(ROLES)
finance_only = _for_roles((FINANCE,))
