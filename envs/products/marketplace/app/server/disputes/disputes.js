import * as db from "../lib/db.js";
import { conflict } from "../lib/errors.js";

export function hasOpenDispute(orderId) {
  return db.exists(
    "SELECT 1 FROM disputes WHERE order_id = ? AND status = 'open'",
    orderId,
  );
}

export function isDisputed(orderId) {
  return db.exists(
    "SELECT 1 FROM disputes WHERE order_id = ? AND status IN ('open', 'lost')",
    orderId,
  );
}

export function requireUndisputed(orderId) {
  if (isDisputed(orderId))
    throw conflict("disputed", "The order's payment is disputed.");
}

export function showDispute(dispute) {
  return {
    id: dispute.id,
    order: dispute.order_id,
    status: dispute.status,
    reason: dispute.reason,
    charged: dispute.charged,
    amount: dispute.amount,
    answered:
      dispute.answered_in !== null &&
      !(dispute.answered_in === "inquiry" && dispute.status === "open"),
    created_at: dispute.created_at,
  };
}
