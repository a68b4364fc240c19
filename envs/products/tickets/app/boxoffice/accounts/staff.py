"""The staff and their roles."""

import hmac

from boxoffice import audit, clock, codes, db, settings
from boxoffice.db import Row
from boxoffice.errors import NotFound

ROLES = ("door", "clerk", "manager")

OWNER: Row = {"id": 0, "name": "Owner", "role": "manager"}


def for_token(token: str) -> Row | None:
    digest = codes.digest(token)
    if hmac.compare_digest(digest, codes.digest(settings.secret("STAFF_TOKEN"))):
        return OWNER
    return db.one("SELECT id, name, role FROM staff WHERE token_hash = ? AND active", digest)


def has_role(member: Row, role: str) -> bool:
    return ROLES.index(member["role"]) >= ROLES.index(role)


def add(actor: Row, name: str, role: str) -> Row:
    token = codes.token("staff")
    with db.transaction():
        staff_id = db.insert(
            "staff", name=name, role=role, token_hash=codes.digest(token), created_at=clock.now()
        )
        audit.record(actor, "added", f"staff {staff_id}", role=role)
    return {"id": staff_id, "name": name, "role": role, "token": token}


def remove(actor: Row, staff_id: int) -> None:
    with db.transaction():
        if not db.run("UPDATE staff SET active = 0 WHERE id = ?", staff_id):
            raise NotFound("member of staff")
        audit.record(actor, "removed", f"staff {staff_id}")


def everyone() -> list[Row]:
    return db.rows("SELECT id, name, role, created_at FROM staff WHERE active ORDER BY id")
