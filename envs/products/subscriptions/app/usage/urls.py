from django.urls import path

from core.http import route
from usage import views

urlpatterns = [
    route("api/usage", GET=views.show_usage, POST=views.report_usage),
    route("api/usage/cap", PUT=views.set_cap),
    path("billing/usage/", views.usage_page),
]
