import * as db from "../lib/db.js";
import { orderById } from "../orders/store.js";

const BY_REFERENCE = [
  "SELECT id FROM orders WHERE ?1 IN (id, stripe_payment_intent_id, stripe_charge_id)",
  "SELECT order_id AS id FROM parcels WHERE ?1 IN (id, tracking)",
  "SELECT order_id AS id FROM refunds WHERE ?1 IN (id, stripe_refund_id)",
  "SELECT order_id AS id FROM disputes WHERE id = ?1 AND order_id IS NOT NULL",
  `SELECT p.order_id AS id FROM returns r
   JOIN parcels p ON p.id = r.parcel_id
   WHERE r.id = ?1`,
];

const BY_EMAIL = `
  SELECT o.id FROM orders o
  JOIN buyers b ON b.id = o.buyer_id
  WHERE lower(trim(b.email)) = ?`;

export function ordersMatching(text) {
  const rows = BY_REFERENCE.flatMap((sql) => db.all(sql, text));
  rows.push(...db.all(BY_EMAIL, text.toLowerCase()));
  const ids = new Set(rows.map((row) => row.id));
  return [...ids]
    .map((id) => orderById(id))
    .sort((a, b) => b.created_at - a.created_at);
}
