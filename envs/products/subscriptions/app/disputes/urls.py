from django.urls import path

from core.http import route
from disputes import views

urlpatterns = [
    route("staff/api/disputes", GET=views.list_disputes),
    route("staff/api/disputes/<int:dispute_id>/evidence", POST=views.submit_evidence),
    path("staff/disputes/", views.disputes_page),
]
