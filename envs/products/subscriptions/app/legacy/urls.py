from core.http import route
from legacy import staff_api, v1

urlpatterns = [
    route("v1/license", GET=v1.get_license),
    route("v1/invoices", GET=v1.get_invoices),
    route("v1/seats", POST=v1.add_seats),
    route("v1/usage", POST=v1.report_usage),  # <feature usage/>
    route("staff/api/imports", POST=staff_api.import_customers),
    route("staff/api/accounts/<int:account_id>/migrate", POST=staff_api.migrate_subscription),
]
