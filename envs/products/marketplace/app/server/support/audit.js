import * as db from "../lib/db.js";
import { now } from "../lib/time.js";

export function recordStaffRequest(req) {
  if (!req.staff || req.method === "GET" || req.method === "HEAD") return;
  db.insert("audit", {
    staff_id: req.staff.id,
    staff_name: req.staff.name,
    method: req.method,
    path: req.path,
    created_at: now(),
  });
}

export function auditTrail() {
  return db.all("SELECT * FROM audit ORDER BY id DESC").map((row) => ({
    member: row.staff_id,
    name: row.staff_name,
    method: row.method,
    path: row.path,
    created_at: row.created_at,
  }));
}
