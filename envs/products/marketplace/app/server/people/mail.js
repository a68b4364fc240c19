import { settings } from "../lib/config.js";
import * as db from "../lib/db.js";
import { now } from "../lib/time.js";

export function sendMail(person, kind, reference, subject, text) {
  db.insert("mail", {
    recipient: person.email.trim().toLowerCase(),
    kind,
    reference,
    subject,
    body: `Hello ${person.name},\n\n${text}\n\n${settings.name}`,
    created_at: now(),
  });
}

export function mailBuyer(buyerId, ...message) {
  sendMail(db.find("buyers", buyerId), ...message);
}

export function mailSeller(sellerId, ...message) {
  sendMail(db.find("sellers", sellerId), ...message);
}

export function listMail(address) {
  const rows = db.all(
    "SELECT * FROM mail WHERE ?1 IS NULL OR recipient = ?1 ORDER BY id DESC",
    address?.toLowerCase(),
  );
  return rows.map((row) => ({
    to: row.recipient,
    kind: row.kind,
    reference: row.reference,
    subject: row.subject,
    body: row.body,
    created_at: row.created_at,
  }));
}
