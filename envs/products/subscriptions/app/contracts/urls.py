from django.urls import path

from contracts import views
from core.http import route

CONTRACT = "staff/api/accounts/<int:account_id>/contract"

urlpatterns = [
    route("api/contract", GET=views.show_contract),
    route(CONTRACT, POST=views.sign_contract),
    route(f"{CONTRACT}/seats", POST=views.add_contract_seats),
    route(f"{CONTRACT}/notice", POST=views.give_notice),
    path("staff/contracts/", views.contracts_page),
]
