"""Who may see which page. Pages only read: their forms call the API."""

from collections.abc import Callable, Collection
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from accounts import auth
from accounts.models import Member
from backoffice import auth as staff_auth
from backoffice.models import FINANCE, StaffUser
from core.errors import Forbidden, Refusal
from core.fields import Fields

Page = Callable[..., HttpResponse]


class Visit:
    def __init__(self, request: HttpRequest, member: Member) -> None:
        self.request = request
        self.member = member
        self.account = member.account
        self.query = Fields(request.GET.dict())

    def render(self, template: str, **context: Any) -> HttpResponse:
        about = {
            "member": self.member,
            "account": self.account,
            "is_payer": self.member.role in auth.PAYERS,
        }
        return render(self.request, template, about | context)


class StaffVisit:
    def __init__(self, request: HttpRequest, staff: StaffUser) -> None:
        self.request = request
        self.staff = staff
        self.query = Fields(request.GET.dict())

    def render(self, template: str, **context: Any) -> HttpResponse:
        return render(self.request, template, {"staff": self.staff} | context)


def refused(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    return render(request, "web/refused.html", {"message": refusal.message}, status=refusal.status)


def _for_members(roles: Collection[str]) -> Callable[[Page], Page]:
    def decorate(page: Page) -> Page:
        @wraps(page)
        def guarded(request: HttpRequest, **arguments: Any) -> HttpResponse:
            member = auth.member_with_cookie(request)
            if member is None:
                return redirect("/")
            try:
                if member.role not in roles:
                    raise Forbidden
                return page(Visit(request, member), **arguments)
            except Refusal as refusal:
                return refused(request, refusal)

        return guarded

    return decorate


def _for_staff(roles: Collection[str]) -> Callable[[Page], Page]:
    def decorate(page: Page) -> Page:
        @wraps(page)
        def guarded(request: HttpRequest, **arguments: Any) -> HttpResponse:
            staff = staff_auth.staff_with_cookie(request)
            if staff is None:
                return redirect("/staff/sign-in/")
            try:
                if staff.role not in roles:
                    raise Forbidden
                return page(StaffVisit(request, staff), **arguments)
            except Refusal as refusal:
                return refused(request, refusal)

        return guarded

    return decorate


member_page = _for_members(auth.EVERYONE)
payer_page = _for_members(auth.PAYERS)
staff_page = _for_staff(staff_auth.ROLES)
finance_page = _for_staff((FINANCE,))
