"""The customer's pages."""

from django.http import HttpResponse

from accounts import credit, members
from accounts.models import OWNER
from accounts.serializers import account_json
from billing import forecast, guarantee, lookup, plans, tax
from billing.models import ACTIVE, OPEN, STANDARD, TRIALING, UNCOLLECTIBLE, CreditNote, Subscription
from billing.serializers import subscription_json
from core.business import setting
from core.http import find
from entitlements.access import entitlements_of
from web import statements
from web.guards import Visit, member_page, payer_page


def _can_change(subscription: Subscription | None) -> bool:
    if subscription is None or subscription.kind != STANDARD:
        return False
    return subscription.status in (TRIALING, ACTIVE)


@payer_page
def overview(visit: Visit) -> HttpResponse:
    account = visit.account
    subscription = lookup.live_subscription(account)
    has_guarantee = subscription is not None and guarantee.is_available(subscription)
    return visit.render(
        "web/overview.html",
        subscription=subscription,
        shown=subscription_json(subscription),
        can_change=_can_change(subscription),
        entitlements=entitlements_of(account),
        upcoming=forecast.upcoming(subscription),
        unpaid=account.invoices.filter(status__in=(OPEN, UNCOLLECTIBLE)),
        balance=credit.balance(account),
        seats_in_use=members.seats_in_use(account),
        guarantee_until=guarantee.last_day(account) if has_guarantee else None,
    )


@payer_page
def choose_plan(visit: Visit) -> HttpResponse:
    subscription = lookup.live_subscription(visit.account)
    offers = [
        {
            "plan": plan,
            "is_current": subscription is not None and subscription.plan == plan.code,
            "is_higher": subscription is not None
            and plans.rank(plan.code) > plans.rank(subscription.plan),
        }
        for plan in plans.on_sale()
    ]
    return visit.render(
        "web/plans.html",
        subscription=subscription,
        can_change=_can_change(subscription),
        offers=offers,
        is_new=not visit.account.subscriptions.started().exists(),
        least_seats=members.seats_in_use(visit.account),
        trial_days=setting("trial_days"),
        year_months=setting("year_months"),
    )


@payer_page
def invoices(visit: Visit) -> HttpResponse:
    return visit.render(
        "web/invoices.html",
        invoices=visit.account.invoices.standing().reverse(),
        notes=CreditNote.objects.filter(invoice__account=visit.account).reverse(),
        entries=visit.account.credit_entries.reverse(),
        balance=credit.balance(visit.account),
    )


@payer_page
def invoice(visit: Visit, invoice_id: int) -> HttpResponse:
    return visit.render("web/invoice.html", invoice=find(visit.account.invoices, pk=invoice_id))


@payer_page
def statement(visit: Visit) -> HttpResponse:
    years = statements.years_of(visit.account)
    asked = visit.query.optional_text("year")
    year = next((each for each in years if str(each) == asked), years[-1])
    return visit.render(
        "web/statement.html",
        years=years,
        statement=statements.for_year(visit.account, year),
    )


@member_page
def team(visit: Visit) -> HttpResponse:
    return visit.render(
        "web/members.html",
        members=visit.account.members.current(),
        seats_in_use=members.seats_in_use(visit.account),
        seat_limit=members.seat_limit(visit.account),
        is_owner=visit.member.role == OWNER,
    )


@payer_page
def details(visit: Visit) -> HttpResponse:
    return visit.render(
        "web/details.html",
        shown=account_json(visit.account),
        tax_rate=tax.rate_for(visit.account),
        is_reverse_charged=tax.is_reverse_charged(visit.account),
    )
