from django.urls import path

from addons import views
from core.http import route

urlpatterns = [
    route("api/subscription/addons/<str:code>", PUT=views.set_addon),
    path("billing/addons/", views.addons_page),
]
