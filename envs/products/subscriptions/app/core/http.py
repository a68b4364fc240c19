"""What every JSON route shares: dispatch by method, the body, and the shape of errors."""

import json
import logging
from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar

import stripe
from django.core.exceptions import RequestDataTooBig
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import URLPattern, path

from core.errors import Invalid, NotFound, Refusal
from core.fields import Fields

log = logging.getLogger(__name__)

Json = dict[str, Any]
View = Callable[..., Any]
Row = TypeVar("Row", bound=Model)


class Call:
    """One request to the API."""

    def __init__(self, request: HttpRequest) -> None:
        self.request = request

    @cached_property
    def body(self) -> Fields:
        try:
            values = json.loads(self.request.body or b"{}")
        except RequestDataTooBig:
            raise Invalid("The body is too large.") from None
        except (ValueError, RecursionError):
            raise Invalid("The body is not JSON.") from None
        if not isinstance(values, dict):
            raise Invalid("The body must be a JSON object.")
        return Fields(values)

    @cached_property
    def query(self) -> Fields:
        return Fields(self.request.GET.dict())

    @cached_property
    def key(self) -> str:
        headers = Fields({"Idempotency-Key": self.request.META.get("HTTP_IDEMPOTENCY_KEY")})
        return headers.optional_text("Idempotency-Key", 255)


def route(pattern: str, **views: View) -> URLPattern:
    """Takes a view for each HTTP method. A view returns a dict, or a response."""

    def dispatch(request: HttpRequest, **arguments: Any) -> HttpResponse:
        view = views.get(request.method or "")
        if view is None:
            return error(405, "method_not_allowed", f"Use {' or '.join(views)}.")
        try:
            answer = view(request, **arguments)
        except Refusal as refusal:
            return error(refusal.status, refusal.code, refusal.message)
        except stripe.StripeError as failure:
            log.warning("Stripe failed during %s: %s", pattern, type(failure).__name__)
            return error(502, "stripe_unavailable", "Our payment provider is not answering.")
        return JsonResponse(answer) if isinstance(answer, dict) else answer

    return path(pattern, dispatch)


def created(body: Json) -> JsonResponse:
    return JsonResponse(body, status=201)


def error(status: int, code: str, message: str) -> JsonResponse:
    return JsonResponse({"error": {"code": code, "message": message}}, status=status)


def find(rows: QuerySet[Row], **conditions: Any) -> Row:
    row = rows.filter(**conditions).first()
    if row is None:
        raise NotFound(str(rows.model._meta.verbose_name))
    return row


def bearer_token(request: HttpRequest) -> str:
    scheme, _, token = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def is_from_our_pages(request: HttpRequest) -> bool:
    """Another site's page cannot set this header, so a cookie counts only along with it."""
    return request.META.get("HTTP_X_REQUESTED_WITH") == "fetch"


def no_such_route(request: HttpRequest, exception: Exception) -> JsonResponse:
    return error(404, "not_found", "There is no such route.")


def server_error(request: HttpRequest) -> JsonResponse:
    return error(500, "server_error", "Something went wrong on our side.")
