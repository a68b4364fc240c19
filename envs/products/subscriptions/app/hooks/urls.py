from core.http import route
from hooks import views

urlpatterns = [
    route("webhooks/stripe", POST=views.receive),
]
