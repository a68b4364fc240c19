from django.urls import include, path

urlpatterns = [
    path("", include("accounts.urls")),
    path("", include("addons.urls")),  # <feature addons/>
    path("", include("backoffice.urls")),
    path("", include("billing.urls")),
    path("", include("contracts.urls")),  # <feature contracts/>
    path("", include("coupons.urls")),  # <feature coupons/>
    path("", include("disputes.urls")),  # <feature disputes/>
    path("", include("entitlements.urls")),
    path("", include("hooks.urls")),
    path("", include("legacy.urls")),
    path("", include("outages.urls")),  # <feature outages/>
    path("", include("partners.urls")),  # <feature partners/>
    path("", include("pauses.urls")),  # <feature pauses/>
    path("", include("referrals.urls")),  # <feature referrals/>
    path("", include("reports.urls")),
    path("", include("services.urls")),  # <feature services/>
    path("", include("topups.urls")),  # <feature topups/>
    path("", include("usage.urls")),  # <feature usage/>
    path("", include("web.urls")),
]

handler404 = "core.http.no_such_route"
handler500 = "core.http.server_error"
