import { settings } from "../lib/config.js";
import * as db from "../lib/db.js";
import * as log from "../lib/log.js";
import { firstOf, isStripeError, stripe, withKey } from "../lib/stripe.js";
import { HOUR } from "../lib/time.js";

async function createTransfer(row) {
  const since = {
    destination: row.stripe_account_id,
    created: { gte: row.created_at - HOUR },
    limit: 100,
  };
  const lookUp = () =>
    firstOf(
      stripe.transfers.list(since),
      (each) => each.metadata.transfer_id === row.id,
    );
  if (row.attempts > 0) {
    const earlier = await lookUp();
    if (earlier) return earlier;
  }
  const params = {
    amount: row.amount,
    currency: settings.currency,
    destination: row.stripe_account_id,
    description: row.description,
    transfer_group: row.order_id ?? undefined,
    metadata: { transfer_id: row.id },
  };
  return withKey(
    `transfer-${row.id}`,
    (options) => stripe.transfers.create(params, options),
    lookUp,
  );
}

export async function sendTransfers(sellerId) {
  const queued = db.all(
    `SELECT t.*, s.stripe_account_id, p.order_id FROM transfers t
     JOIN sellers s ON s.id = t.seller_id
     LEFT JOIN parcels p ON p.id = t.parcel_id
     WHERE t.stripe_transfer_id IS NULL AND s.transfers_active
       AND (?1 IS NULL OR t.seller_id = ?1)
     ORDER BY t.rowid`,
    sellerId,
  );
  for (const row of queued) {
    db.run("UPDATE transfers SET attempts = attempts + 1 WHERE id = ?", row.id);
    try {
      const made = await createTransfer(row);
      db.update("transfers", row.id, { stripe_transfer_id: made.id });
      log.info("transfer.sent", {
        transfer: row.id,
        seller: row.seller_id,
        amount: row.amount,
      });
    } catch (error) {
      if (!isStripeError(error)) throw error;
      log.warn("transfer.not_sent", error, { transfer: row.id });
    }
  }
}

async function createReversal(row) {
  const lookUp = () =>
    firstOf(
      stripe.transfers.listReversals(row.stripe_transfer_id, { limit: 100 }),
      (each) => each.metadata.reversal_id === row.id,
    );
  if (row.attempts > 0) {
    const earlier = await lookUp();
    if (earlier) return earlier;
  }
  const params = { amount: row.amount, metadata: { reversal_id: row.id } };
  return withKey(
    `reversal-${row.id}`,
    (options) =>
      stripe.transfers.createReversal(row.stripe_transfer_id, params, options),
    lookUp,
  );
}

export async function sendReversals(sellerId) {
  const queued = db.all(
    `SELECT r.*, t.stripe_transfer_id FROM reversals r
     JOIN transfers t ON t.id = r.transfer_id
     WHERE r.stripe_reversal_id IS NULL AND t.stripe_transfer_id IS NOT NULL
       AND (?1 IS NULL OR t.seller_id = ?1)
     ORDER BY r.rowid`,
    sellerId,
  );
  for (const row of queued) {
    db.run("UPDATE reversals SET attempts = attempts + 1 WHERE id = ?", row.id);
    try {
      const made = await createReversal(row);
      db.update("reversals", row.id, { stripe_reversal_id: made.id });
      log.info("reversal.sent", { reversal: row.id, amount: row.amount });
    } catch (error) {
      if (!isStripeError(error)) throw error;
      log.warn("reversal.not_sent", error, { reversal: row.id });
    }
  }
}
