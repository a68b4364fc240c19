from flask import Blueprint, Response

from boxoffice import auth, csvfiles, fields
from boxoffice.catalogue import events
from boxoffice.db import Row
from boxoffice.reports import exports, statements, takings

routes = Blueprint("reports", __name__, url_prefix="/api/staff")


@routes.get("/reports/takings")
def show_takings() -> Row:
    auth.staff_member()
    return takings.between(fields.query_date("from"), fields.query_date("to"))


@routes.get("/events/<int:event_id>/statement")
def show_statement(event_id: int) -> Row:
    auth.staff_member()
    return statements.for_event(events.get(event_id))


@routes.get("/exports/orders.csv")
def export_orders() -> Response:
    auth.staff_member()
    rows = exports.order_rows(fields.query_id("event"))
    return csvfiles.download("orders.csv", exports.ORDER_COLUMNS, rows)
