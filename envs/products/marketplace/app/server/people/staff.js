import { ROLES } from "../http/auth.js";
import * as db from "../lib/db.js";
import { found } from "../lib/errors.js";
import { hashToken, newId, newToken } from "../lib/ids.js";
import * as input from "../lib/input.js";
import { now } from "../lib/time.js";

export function showMember(member) {
  return { id: member.id, name: member.name, role: member.role };
}

export function listMembers() {
  return db
    .all(
      "SELECT * FROM staff_members WHERE removed_at IS NULL ORDER BY rowid DESC",
    )
    .map(showMember);
}

export function addMember(body) {
  const token = newToken();
  const member = db.insert("staff_members", {
    id: newId("stf"),
    name: input.text(body.name, "name"),
    role: input.choice(body.role, "role", ROLES),
    token_hash: hashToken(token),
    created_at: now(),
  });
  return { ...showMember(member), token };
}

export function removeMember(id) {
  const member = found(
    db.get(
      "SELECT * FROM staff_members WHERE id = ? AND removed_at IS NULL",
      id,
    ),
    "member",
  );
  return showMember(
    db.update("staff_members", member.id, { removed_at: now() }),
  );
}
