from django.urls import path

from core.http import route
from outages import views

urlpatterns = [
    route("staff/api/outages", GET=views.list_outages, POST=views.declare_outage),
    route("staff/api/outages/preview", POST=views.preview_outage),
    route("staff/api/outages/<int:outage_id>/withdraw", POST=views.withdraw_outage),
    path("staff/outages/", views.outages_page),
]
