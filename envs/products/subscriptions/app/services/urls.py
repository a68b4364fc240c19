from django.urls import path

from core.http import route
from services import views

urlpatterns = [
    route("api/services", GET=views.list_orders, POST=views.place_order),
    route("api/services/<int:order_id>/cancel", POST=views.cancel_order),
    route("staff/api/services/<int:order_id>/deliver", POST=views.deliver_order),
    path("billing/services/", views.services_page),
    path("staff/services/", views.queue_page),
]
