from core.http import route
from entitlements import api

urlpatterns = [
    route("api/entitlements", GET=api.show_entitlements),
    route("staff/api/accounts/<int:account_id>/grants", POST=api.grant_feature),
    route("staff/api/grants/<int:grant_id>", DELETE=api.revoke_grant),
]
