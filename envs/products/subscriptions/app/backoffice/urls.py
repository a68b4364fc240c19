from django.urls import path

from backoffice import accounts_api, invoices_api, office_api, pages
from backoffice.trial_extensions import extend_trial  # <feature trial_extensions/>
from core.http import route

ACCOUNT = "staff/api/accounts/<int:account_id>"
INVOICE = "staff/api/invoices/<int:invoice_id>"

urlpatterns = [
    route("staff/api/accounts", GET=accounts_api.list_accounts),
    route(ACCOUNT, GET=accounts_api.show_account),
    route(f"{ACCOUNT}/tax-exempt", POST=accounts_api.set_tax_exempt),
    route(f"{ACCOUNT}/credit", POST=accounts_api.give_credit),
    route(f"{ACCOUNT}/credit-notes", GET=accounts_api.list_credit_notes),
    route(f"{ACCOUNT}/seats", POST=accounts_api.change_seats),
    route(f"{ACCOUNT}/price", POST=accounts_api.reprice),
    route(f"{ACCOUNT}/terminate", POST=accounts_api.terminate),
    route(f"{ACCOUNT}/extend-trial", POST=extend_trial),  # <feature trial_extensions/>
    route(INVOICE, GET=invoices_api.show_invoice),
    route(f"{INVOICE}/transfer", POST=invoices_api.record_transfer),
    route(f"{INVOICE}/void", POST=invoices_api.void_invoice),
    route(f"{INVOICE}/write-off", POST=invoices_api.write_off),
    route(f"{INVOICE}/credit-notes", POST=invoices_api.issue_credit_note),
    route("staff/api/staff", POST=office_api.add_staff),
    route("staff/api/staff/<int:staff_id>", DELETE=office_api.remove_staff),
    route("staff/api/mail", GET=office_api.list_mail),
    path("staff/", pages.home),
    path("staff/sign-in/", pages.sign_in),
    path("staff/sign-out/", pages.sign_out),
    path("staff/accounts/", pages.accounts),
    path("staff/accounts/<int:account_id>/", pages.account),
    path("staff/invoices/", pages.invoices),
    path("staff/invoices/<int:invoice_id>/", pages.invoice),
    path("staff/mail/", pages.mail),
    path("staff/import/", pages.importing),
    path("staff/team/", pages.team),
    path("staff/activity/", pages.activity),
]
