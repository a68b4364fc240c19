import { requireUndisputed } from "../disputes/disputes.js";
import * as db from "../lib/db.js";
import { found, requireStatus } from "../lib/errors.js";
import * as log from "../lib/log.js";
import {
  firstOf,
  isRefused,
  isStripeError,
  stripe,
  withKey,
} from "../lib/stripe.js";
import { orderById } from "../orders/store.js";
import { mailBuyer } from "../people/mail.js";

export const UNDELIVERED = ["failed", "canceled"];

export function markFailed(refundId, round) {
  db.transaction(() => {
    const refund = db.find("refunds", refundId);
    if (refund.round !== round || refund.status === "failed") return;
    db.update("refunds", refund.id, { status: "failed" });
    mailBuyer(
      orderById(refund.order_id).buyer_id,
      "refund_failed",
      refund.id,
      "Your refund did not go through",
      "We still owe you this money. Please get in touch, so that we can send it again.",
    );
    log.info("refund.failed", { refund: refund.id });
  });
}

export function recordAnswer(refundId, round, made) {
  db.transaction(() => {
    db.run(
      `UPDATE refunds
       SET stripe_refund_id = ?, status = iif(status = 'queued', 'sent', status)
       WHERE id = ? AND round = ?`,
      made.id,
      refundId,
      round,
    );
    if (UNDELIVERED.includes(made.status)) markFailed(refundId, round);
  });
}

async function createAtStripe(refund) {
  const charge = orderById(refund.order_id).stripe_charge_id;
  const metadata = { refund_id: refund.id, round: String(refund.round) };
  const lookUp = () =>
    firstOf(
      stripe.refunds.list({ charge, limit: 100 }),
      (each) =>
        each.metadata.refund_id === refund.id &&
        each.metadata.round === metadata.round,
    );
  if (refund.attempts > 0) {
    const earlier = await lookUp();
    if (earlier) return earlier;
  }
  return withKey(
    `refund-${refund.id}-r${refund.round}`,
    (options) =>
      stripe.refunds.create(
        { charge, amount: refund.charged, metadata },
        options,
      ),
    lookUp,
  );
}

async function send(refundId) {
  const refund = db.find("refunds", refundId);
  if (refund.status !== "queued") return;
  db.run("UPDATE refunds SET attempts = attempts + 1 WHERE id = ?", refund.id);
  try {
    recordAnswer(refund.id, refund.round, await createAtStripe(refund));
  } catch (error) {
    if (!isStripeError(error)) throw error;
    log.warn("refund.not_sent", error, { refund: refund.id });
    if (isRefused(error)) markFailed(refund.id, refund.round);
  }
}

export async function sendRefunds(orderId) {
  const queued = db.all(
    `SELECT id FROM refunds
     WHERE status = 'queued' AND (?1 IS NULL OR order_id = ?1)
     ORDER BY rowid`,
    orderId,
  );
  for (const { id } of queued) await send(id);
}

export function retryRefund(refundId) {
  return db.transaction(() => {
    const refund = found(db.find("refunds", refundId), "refund");
    requireStatus(refund, "refund", "failed");
    requireUndisputed(refund.order_id);
    if (refund.stripe_refund_id) {
      db.insert("replaced_refunds", {
        stripe_refund_id: refund.stripe_refund_id,
        refund_id: refund.id,
      });
    }
    return db.update("refunds", refund.id, {
      status: "queued",
      round: refund.round + 1,
      attempts: 0,
      stripe_refund_id: null,
    });
  });
}
