from flask import (
    Blueprint,
    Response,  # <feature door_list/>
)

from boxoffice import (
    auth,
    csvfiles,  # <feature door_list/>
    db,  # <feature door_list/>
    fields,
)
from boxoffice.accounts import buyers
from boxoffice.catalogue import events  # <feature door_list/>
from boxoffice.db import Row
from boxoffice.door import scanning
from boxoffice.orders import tickets

routes = Blueprint("door", __name__, url_prefix="/api/staff")


@routes.post("/scans")
def scan() -> Row:
    auth.staff_member("door")
    body = fields.body()
    ticket = scanning.scan(fields.identifier(body, "event"), fields.text(body, "code"))
    return {"ticket": tickets.view(ticket, None), "name": buyers.get(ticket["holder"])["name"]}


# <feature door_list>
@routes.get("/events/<int:event_id>/door-list.csv")
def door_list(event_id: int) -> Response:
    auth.staff_member("door")
    found = db.rows(
        """
        SELECT b.name, lower(b.email) AS email, r.name AS tier, t.code, t.status
        FROM tickets t
        JOIN orders o ON o.id = t.order_id
        JOIN tiers r ON r.id = t.tier_id
        JOIN buyers b ON b.id = coalesce(t.holder_id, o.buyer_id)
        WHERE o.event_id = ? AND t.status IN ('valid', 'issued', 'used')
        ORDER BY lower(b.email), t.id
        """,
        events.get(event_id)["id"],
    )
    rows = [
        (row["name"], row["email"], row["tier"], row["code"], tickets.shown_status(row))
        for row in found
    ]
    header = ("name", "email", "tier", "code", "status")
    return csvfiles.download(f"door-list-{event_id}.csv", header, rows)


# </feature>
@routes.post("/tickets/<int:ticket_id>/unscan")
def unscan(ticket_id: int) -> Row:
    return tickets.view(scanning.unscan(auth.staff_member("clerk"), ticket_id), None)


@routes.post("/tickets/<int:ticket_id>/reissue")
def reissue(ticket_id: int) -> Row:
    return tickets.view(scanning.reissue(auth.staff_member("clerk"), ticket_id), None)
