from django.urls import path

from core.http import route
from pauses import views

urlpatterns = [
    route("api/subscription/pause", POST=views.pause),
    route("api/subscription/unpause", POST=views.unpause),
    path("billing/pause/", views.pause_page),
]
