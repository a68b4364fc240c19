from django.urls import path

from core.http import route
from partners import views

PARTNER = "staff/api/partners/<int:partner_id>"

urlpatterns = [
    route("staff/api/partners", POST=views.create_partner),
    route(PARTNER, GET=views.show_partner, PATCH=views.change_partner),
    route(f"{PARTNER}/payouts", POST=views.pay_partner),
    route("staff/api/accounts/<int:account_id>/partner", POST=views.assign_partner),
    route("partner/api/statement", GET=views.own_statement),
    path("staff/partners/", views.partners_page),
]
