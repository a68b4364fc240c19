"""The pages that need no sign-in."""

from pathlib import Path

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from accounts import auth, sign_in
from billing import plans
from core.business import setting
from core.errors import Refusal
from core.fields import Fields
from web.guards import refused

_ASSETS = {"site.css": "text/css", "forms.js": "text/javascript"}


def home(request: HttpRequest) -> HttpResponse:
    member = auth.member_with_cookie(request)
    if member:
        return redirect("/billing/" if member.role in auth.PAYERS else "/billing/members/")
    context = {"plans": plans.on_sale(), "trial_days": setting("trial_days")}
    if request.method == "POST":
        try:
            sign_in.send_link(Fields(request.POST.dict()).email("email"))
        except Refusal as refusal:
            return refused(request, refusal)
        context["is_sent"] = True
    return render(request, "web/home.html", context)


def sign_up(request: HttpRequest) -> HttpResponse:
    return render(request, "web/sign_up.html", {"query": request.GET})


def follow_link(request: HttpRequest) -> HttpResponse:
    member = sign_in.redeem(request.GET.get("code", ""))
    if member is None:
        return refused(
            request, Refusal("expired", "This link has expired. Please ask for another.")
        )
    response = redirect("/")
    response.set_signed_cookie(
        auth.COOKIE,
        str(member.pk),
        max_age=auth.COOKIE_SECONDS,
        httponly=True,
        samesite="Lax",
    )
    return response


def sign_out(request: HttpRequest) -> HttpResponse:
    response = redirect("/")
    if request.method == "POST":
        response.delete_cookie(auth.COOKIE)
    return response


def asset(request: HttpRequest, name: str) -> HttpResponse:
    if name not in _ASSETS:
        raise Http404
    content = (Path(__file__).parent / "static" / name).read_bytes()
    return HttpResponse(content, f"{_ASSETS[name]}; charset=utf-8")
