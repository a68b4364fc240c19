from django.urls import path

from core.http import route
from topups import views

urlpatterns = [
    route("api/topups", GET=views.list_topups, POST=views.buy_topup),
    route("staff/api/topups/<int:topup_id>/refund", POST=views.refund_topup),
    path("billing/topups/", views.topups_page),
]
