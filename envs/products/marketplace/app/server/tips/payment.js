import { addEntry, chargeFee, credit } from "../earnings/books.js";
import { sendForSeller } from "../jobs/outgoing.js";
import { settings } from "../lib/config.js";
import * as db from "../lib/db.js";
import * as log from "../lib/log.js";
import { formatMoney, percentOf } from "../lib/money.js";
import {
  firstOf,
  isRefused,
  isStripeError,
  stripe,
  withKey,
} from "../lib/stripe.js";
import { now } from "../lib/time.js";
import { customerFor } from "../people/buyers.js";
import { mailSeller } from "../people/mail.js";

function settle(tipId, intent) {
  return db.transaction(() => {
    const tip = db.find("tips", tipId);
    if (tip.status !== "pending") return tip;
    if (intent?.status !== "succeeded")
      return db.update("tips", tip.id, { status: "failed" });

    addEntry(tip.seller_id, "sale", tip.id, tip.amount);
    chargeFee(
      tip.seller_id,
      percentOf(tip.amount, settings.tip_fee_percent),
      tip.id,
    );
    credit(tip.seller_id, tip.amount, `Tip ${tip.id}`);
    mailSeller(
      tip.seller_id,
      "tip_received",
      tip.id,
      "You got a tip",
      `A buyer thanks you with ${formatMoney(tip.amount)}.`,
    );
    log.info("tip.paid", { tip: tip.id, amount: tip.amount });
    return db.update("tips", tip.id, {
      status: "paid",
      paid_at: now(),
      stripe_payment_intent_id: intent.id,
      stripe_charge_id: intent.latest_charge,
    });
  });
}

async function chargeCard(tip) {
  const customer = await customerFor(tip.buyer_id);
  db.run("UPDATE tips SET attempts = attempts + 1 WHERE id = ?", tip.id);
  const lookUp = () =>
    firstOf(
      stripe.paymentIntents.list({ customer, limit: 100 }),
      (each) => each.metadata.tip_id === tip.id,
    );
  if (tip.attempts > 0) {
    const earlier = await lookUp();
    if (earlier) return earlier;
  }
  const params = {
    amount: tip.charged,
    currency: tip.currency,
    customer,
    payment_method: tip.payment_method,
    confirm: true,
    error_on_requires_action: true,
    capture_method: "automatic",
    automatic_payment_methods: { enabled: true, allow_redirects: "never" },
    description: `${settings.name} tip`,
    metadata: { tip_id: tip.id },
  };
  try {
    return await withKey(
      `tip-${tip.id}`,
      (options) => stripe.paymentIntents.create(params, options),
      lookUp,
    );
  } catch (error) {
    if (!isRefused(error)) throw error;
    return error.payment_intent;
  }
}

export async function payTip(tipId) {
  let tip = db.find("tips", tipId);
  if (tip.status === "pending") tip = settle(tip.id, await chargeCard(tip));
  await sendForSeller(tip.seller_id);
  return tip;
}

/** The tip that a PaymentIntent paid, brought up to date. */
export async function tipPaidBy(intentId) {
  const known = db.get(
    "SELECT * FROM tips WHERE stripe_payment_intent_id = ?",
    intentId,
  );
  if (
    known ||
    !intentId ||
    !db.exists("SELECT 1 FROM tips WHERE status = 'pending'")
  )
    return known;
  const intent = await stripe.paymentIntents.retrieve(intentId);
  if (!db.find("tips", intent.metadata.tip_id)) return undefined;
  const tip = settle(intent.metadata.tip_id, intent);
  await sendForSeller(tip.seller_id);
  return tip;
}

export async function finishTipPayments() {
  for (const tip of db.all(
    "SELECT id FROM tips WHERE status = 'pending' ORDER BY rowid",
  )) {
    try {
      await payTip(tip.id);
    } catch (error) {
      if (!isStripeError(error)) throw error;
      log.warn("tip.payment_unfinished", error, { tip: tip.id });
    }
  }
}
