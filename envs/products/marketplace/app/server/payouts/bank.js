import { addEntry } from "../earnings/books.js";
import { settings } from "../lib/config.js";
import * as db from "../lib/db.js";
import * as log from "../lib/log.js";
import { formatMoney } from "../lib/money.js";
import {
  firstOf,
  isRefused,
  isStripeError,
  stripe,
  withKey,
} from "../lib/stripe.js";
import { HOUR, now } from "../lib/time.js";
import { mailSeller } from "../people/mail.js";

const OUR_STATUS = {
  pending: "sent",
  in_transit: "sent",
  paid: "paid",
  failed: "failed",
  canceled: "failed",
};
const PROGRESS = ["queued", "sent", "paid", "failed"];

function moveTo(payoutId, status, stripeId) {
  db.transaction(function () {
    const payout = db.update("payouts", payoutId, {
      stripe_payout_id: stripeId,
    });
    if (PROGRESS.indexOf(status) <= PROGRESS.indexOf(payout.status)) return;
    db.update("payouts", payout.id, { status });
    log.info("payout." + status, { payout: payout.id });
    if (status !== "failed") return;

    db.update("sellers", payout.seller_id, { payouts_paused: true });
    addEntry(payout.seller_id, "payout_failed", payout.id, payout.amount);
    mailSeller(
      payout.seller_id,
      "payout_failed",
      payout.id,
      "A payout did not reach your bank",
      formatMoney(payout.amount) +
        " is back in your balance. Check your bank details, then resume payouts.",
    );
  });
}

async function createAtStripe(payout) {
  const account = { stripeAccount: payout.stripe_account_id };
  const since = { created: { gte: payout.created_at - HOUR }, limit: 100 };
  const lookUp = () =>
    firstOf(
      stripe.payouts.list(since, account),
      (each) => each.metadata.payout_id === payout.id,
    );
  if (payout.tried_at) {
    const earlier = await lookUp();
    if (earlier) return earlier;
  }
  const params = {
    amount: payout.amount,
    currency: settings.currency,
    metadata: { payout_id: payout.id },
  };
  return withKey(
    "payout-" + payout.id,
    (options) => stripe.payouts.create(params, { ...options, ...account }),
    lookUp,
  );
}

export async function sendPayouts(sellerId) {
  const queued = db.all(
    `SELECT p.*, s.stripe_account_id FROM payouts p
     JOIN sellers s ON s.id = p.seller_id
     WHERE p.status = 'queued' AND (?1 IS NULL OR p.seller_id = ?1)
       AND NOT EXISTS (
         SELECT 1 FROM transfers t
         WHERE t.seller_id = p.seller_id AND t.stripe_transfer_id IS NULL
       )
     ORDER BY p.rowid`,
    sellerId,
  );
  for (const payout of queued) {
    db.update("payouts", payout.id, { tried_at: now() });
    try {
      const made = await createAtStripe(payout);
      moveTo(payout.id, OUR_STATUS[made.status], made.id);
    } catch (error) {
      if (!isStripeError(error)) throw error;
      log.warn("payout.not_sent", error, { payout: payout.id });
      if (isRefused(error)) moveTo(payout.id, "failed");
    }
  }
}

export function payoutChanged(made, accountId) {
  const payout = db.get(
    `SELECT p.id FROM payouts p
     JOIN sellers s ON s.id = p.seller_id
     WHERE s.stripe_account_id = ? AND (p.stripe_payout_id = ? OR p.id = ?)`,
    accountId,
    made.id,
    made.metadata.payout_id,
  );
  if (payout) moveTo(payout.id, OUR_STATUS[made.status], made.id);
}
