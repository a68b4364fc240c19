"""Who is asking. The API takes a bearer token; our own pages send a cookie instead."""

from flask import request

from boxoffice.accounts import sessions, staff
from boxoffice.db import Row
from boxoffice.errors import Forbidden, Unauthorized

BUYER_COOKIE = "buyer"
STAFF_COOKIE = "staff"
# Another site's form cannot set a header.
_PAGE_HEADER = "X-Box-Office-Page"


def bearer() -> str:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def _token(cookie: str) -> str:
    if "Authorization" in request.headers:
        return bearer()
    if request.method == "GET" or _PAGE_HEADER in request.headers:
        return request.cookies.get(cookie, "")
    return ""


def visitor() -> Row | None:
    token = _token(BUYER_COOKIE)
    return sessions.buyer_for(token) if token else None


def buyer() -> Row:
    found = visitor()
    if found is None:
        raise Unauthorized()
    return found


def staff_member(role: str = "manager") -> Row:
    token = _token(STAFF_COOKIE)
    member = staff.for_token(token) if token else None
    if member is None:
        raise Unauthorized("This needs a staff token.")
    if not staff.has_role(member, role):
        raise Forbidden(f"This needs the role {role}.")
    return member
