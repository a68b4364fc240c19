from django.urls import path

from web import entry, pages

urlpatterns = [
    path("", entry.home),
    path("sign-up/", entry.sign_up),
    path("sign-in/", entry.follow_link),
    path("sign-out/", entry.sign_out),
    path("static/<str:name>", entry.asset),
    path("billing/", pages.overview),
    path("billing/plans/", pages.choose_plan),
    path("billing/invoices/", pages.invoices),
    path("billing/invoices/<int:invoice_id>/", pages.invoice),
    path("billing/statement/", pages.statement),
    path("billing/members/", pages.team),
    path("billing/details/", pages.details),
]
