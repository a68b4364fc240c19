import * as db from "../lib/db.js";
import { now } from "../lib/time.js";

/** What of an order's income has been given up, for the reports. */
export function recordCorrection(
  orderId,
  { tax = 0, commission = 0, buyerFees = 0 },
) {
  if (tax === 0 && commission === 0 && buyerFees === 0) return;
  db.insert("corrections", {
    order_id: orderId,
    tax,
    commission,
    buyer_fees: buyerFees,
    created_at: now(),
  });
}

export function correctionsIn({ start, end }) {
  return db.all(
    `SELECT c.*, o.country FROM corrections c
     JOIN orders o ON o.id = c.order_id
     WHERE c.created_at >= ? AND c.created_at < ?`,
    start,
    end,
  );
}
