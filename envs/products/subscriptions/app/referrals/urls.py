from django.urls import path

from core.http import route
from referrals import views

urlpatterns = [
    route("api/referrals", GET=views.show_referrals),
    path("billing/referrals/", views.referrals_page),
]
