"""The staff's pages."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from accounts import credit
from accounts.models import Account
from accounts.serializers import account_json
from backoffice import accounts_api, attention, auth, timeline
from backoffice.models import AuditEntry, StaffUser
from billing import credit_notes, lookup, plans
from billing.models import OPEN, PAID, UNCOLLECTIBLE, VOID, Invoice
from billing.serializers import subscription_json
from core.http import find
from entitlements.access import entitlements_of
from hooks.models import HandledEvent
from jobs.models import Run
from legacy import importer
from outbox.mailer import mail_json
from outbox.models import Mail
from web.guards import StaffVisit, finance_page, staff_page

PAGE_SIZE = 50
INVOICE_STATUSES = (OPEN, PAID, UNCOLLECTIBLE, VOID)


def sign_in(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return render(request, "backoffice/sign_in.html")
    staff = auth.staff_with_token(request.POST.get("token", "").strip())
    if staff is None:
        return render(request, "backoffice/sign_in.html", {"is_wrong": True}, status=401)
    response = redirect("/staff/")
    response.set_signed_cookie(
        auth.COOKIE,
        staff.token_hash,
        max_age=auth.COOKIE_SECONDS,
        httponly=True,
        samesite="Strict",
    )
    return response


def sign_out(request: HttpRequest) -> HttpResponse:
    response = redirect("/staff/sign-in/")
    if request.method == "POST":
        response.delete_cookie(auth.COOKIE)
    return response


@staff_page
def home(visit: StaffVisit) -> HttpResponse:
    return visit.render(
        "backoffice/home.html",
        counts=attention.subscription_counts(),
        concerns=attention.concerns(),
        last_run=Run.objects.last(),
    )


@staff_page
def accounts(visit: StaffVisit) -> HttpResponse:
    text = visit.query.optional_text("q")
    page = Paginator(accounts_api.search(text), PAGE_SIZE).get_page(visit.request.GET.get("page"))
    rows = [
        {
            "account": account_json(account),
            "subscription": subscription_json(lookup.latest_subscription(account)),
        }
        for account in page
    ]
    return visit.render("backoffice/accounts.html", q=text, page=page, rows=rows)


@staff_page
def account(visit: StaffVisit, account_id: int) -> HttpResponse:
    account = find(Account.objects, pk=account_id)
    subscription = lookup.latest_subscription(account)
    return visit.render(
        "backoffice/account.html",
        account=account,
        details=account_json(account),
        subscription=subscription,
        shown=subscription_json(subscription),
        entitlements=entitlements_of(account),
        invoices=account.invoices.reverse(),
        entries=account.credit_entries.reverse(),
        balance=credit.balance(account),
        members=account.members.current(),
        plans=plans.on_sale(),
        features=plans.all_features(),
        moments=timeline.of(account)[:PAGE_SIZE],
    )


@staff_page
def invoices(visit: StaffVisit) -> HttpResponse:
    status = visit.query.optional_text("status")
    found = Invoice.objects.select_related("account").reverse()
    if status in INVOICE_STATUSES:
        found = found.filter(status=status)
    return visit.render(
        "backoffice/invoices.html",
        page=Paginator(found, PAGE_SIZE).get_page(visit.request.GET.get("page")),
        status=status,
        statuses=INVOICE_STATUSES,
    )


@staff_page
def invoice(visit: StaffVisit, invoice_id: int) -> HttpResponse:
    invoice = find(Invoice.objects, pk=invoice_id)
    return visit.render(
        "backoffice/invoice.html",
        invoice=invoice,
        creditable=credit_notes.creditable(invoice),
    )


@staff_page
def mail(visit: StaffVisit) -> HttpResponse:
    page = Paginator(Mail.objects.reverse(), PAGE_SIZE).get_page(visit.request.GET.get("page"))
    return visit.render("backoffice/mail.html", page=page, mail=[mail_json(each) for each in page])


@finance_page
def importing(visit: StaffVisit) -> HttpResponse:
    return visit.render(
        "backoffice/import.html",
        header=",".join(importer.COLUMNS),
        most=importer.MAX_ROWS,
        imported=Account.objects.exclude(import_ref="").reverse()[:PAGE_SIZE],
    )


@finance_page
def team(visit: StaffVisit) -> HttpResponse:
    return visit.render("backoffice/team.html", users=StaffUser.objects.filter(removed_on=None))


@finance_page
def activity(visit: StaffVisit) -> HttpResponse:
    return visit.render(
        "backoffice/activity.html",
        entries=AuditEntry.objects.reverse()[:PAGE_SIZE],
        runs=Run.objects.reverse()[:PAGE_SIZE],
        events=HandledEvent.objects.reverse()[:PAGE_SIZE],
    )
