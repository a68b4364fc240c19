from core.http import route
from jobs import views

urlpatterns = [
    route("run", POST=views.run),
]

handler404 = "core.http.no_such_route"
handler500 = "core.http.server_error"
