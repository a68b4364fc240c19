import * as db from "../lib/db.js";
import { sum } from "../lib/money.js";

function paidIn({ start, end }) {
  return db.all(
    "SELECT * FROM tips WHERE paid_at >= ? AND paid_at < ? ORDER BY rowid",
    start,
    end,
  );
}

function refundedIn({ start, end }) {
  return db.all(
    `SELECT * FROM tips
     WHERE refunded_at >= ? AND refunded_at < ? AND refund_status != 'failed'
     ORDER BY rowid`,
    start,
    end,
  );
}

export function tipsCollected(period) {
  return sum(paidIn(period), (tip) => tip.amount);
}

export function tipsRefunded(period) {
  return sum(refundedIn(period), (tip) => tip.amount);
}

export function tipsSpent(buyerId) {
  return db.number(
    `SELECT sum(amount) FROM tips
     WHERE buyer_id = ? AND paid_at IS NOT NULL
       AND (refund_status IS NULL OR refund_status = 'failed')`,
    buyerId,
  );
}

export function tipRefundsOwed() {
  return db.number(
    "SELECT sum(amount) FROM tips WHERE refund_status IN ('queued', 'failed')",
  );
}

function movement(tip, type, at, sign) {
  return {
    at,
    type,
    reference: tip.id,
    currency: tip.currency,
    charged: sign * tip.charged,
    amount: sign * tip.amount,
  };
}

export function tipMovements(period) {
  return [
    ...paidIn(period).map((tip) => movement(tip, "payment", tip.paid_at, 1)),
    ...refundedIn(period).map((tip) =>
      movement(tip, "refund", tip.refunded_at, -1),
    ),
  ];
}

export function tipCharge(chargeId) {
  return db.get(
    "SELECT charged AS amount, currency FROM tips WHERE stripe_charge_id = ?",
    chargeId,
  );
}

export function tipRefund(refundId) {
  return db.get(
    "SELECT charged AS amount, currency FROM tips WHERE stripe_refund_id = ?",
    refundId,
  );
}
