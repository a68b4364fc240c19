import { settings } from "../lib/config.js";
import * as db from "../lib/db.js";
import * as log from "../lib/log.js";
import { isRefused, isStripeError, stripe, withKey } from "../lib/stripe.js";
import { MINUTE, now } from "../lib/time.js";
import { customerFor } from "../people/buyers.js";
import { markPaid, markUnpaid } from "./outcomes.js";
import { orderById, WAITING } from "./store.js";

const BUYER_PRESENT = ["web", "cart"];

function isOverdue(order) {
  return now() >= order.created_at + settings.payment_minutes * MINUTE;
}

async function createIntent(order) {
  const params = {
    amount: order.charged,
    currency: order.currency,
    customer: await customerFor(order.buyer_id),
    payment_method: order.payment_method,
    capture_method: "automatic",
    automatic_payment_methods: { enabled: true, allow_redirects: "never" },
    description: `${settings.name} order ${order.id}`,
    transfer_group: order.id,
    metadata: { order_id: order.id },
  };
  const intent = await withKey(`intent-${order.id}`, (options) =>
    stripe.paymentIntents.create(params, options),
  );
  db.run(
    `UPDATE orders SET stripe_payment_intent_id = ?
     WHERE id = ? AND status = 'pending' AND stripe_payment_intent_id IS NULL`,
    intent.id,
    order.id,
  );
  return intent;
}

async function confirmIntent(order, intentId) {
  const params = BUYER_PRESENT.includes(order.channel)
    ? {}
    : { off_session: true };
  try {
    return await withKey(`confirm-${order.id}`, (options) =>
      stripe.paymentIntents.confirm(intentId, params, options),
    );
  } catch (error) {
    if (!isRefused(error)) throw error;
    return error.statusCode === 402 && error.payment_intent
      ? error.payment_intent
      : settleRefusal(intentId);
  }
}

async function settleRefusal(intentId) {
  const intent = await stripe.paymentIntents.retrieve(intentId);
  return intent.status === "requires_confirmation"
    ? cancelIntent(intentId)
    : intent;
}

async function cancelIntent(intentId, reason) {
  try {
    return await stripe.paymentIntents.cancel(intentId, {
      cancellation_reason: reason,
    });
  } catch (error) {
    if (!isRefused(error)) throw error;
    return stripe.paymentIntents.retrieve(intentId);
  }
}

async function follow(orderId, intent) {
  if (intent.status === "succeeded") {
    markPaid(orderId, intent.latest_charge);
  } else if (intent.status === "requires_action") {
    db.run(
      `UPDATE orders SET status = 'requires_action', client_secret = ?
       WHERE id = ? AND status = 'pending'`,
      intent.client_secret,
      orderId,
    );
  } else if (
    intent.status === "requires_payment_method" &&
    orderById(orderId).client_secret
  ) {
    await follow(orderId, await cancelIntent(intent.id));
  } else if (["requires_payment_method", "canceled"].includes(intent.status)) {
    markUnpaid(
      orderId,
      intent.cancellation_reason === "abandoned" ? "expired" : "failed",
    );
  }
}

async function expire(order) {
  if (order.stripe_payment_intent_id) {
    const intent = await cancelIntent(
      order.stripe_payment_intent_id,
      "abandoned",
    );
    if (intent.status !== "canceled") return follow(order.id, intent);
  }
  db.transaction(() => {
    const isSame =
      orderById(order.id).stripe_payment_intent_id ===
      order.stripe_payment_intent_id;
    if (isSame) markUnpaid(order.id, "expired");
  });
}

async function currentIntent(order) {
  if (order.stripe_payment_intent_id)
    return stripe.paymentIntents.retrieve(order.stripe_payment_intent_id);
  try {
    return await createIntent(order);
  } catch (error) {
    if (!isRefused(error)) throw error;
    markUnpaid(order.id, "failed");
    return undefined;
  }
}

/** Takes the order's payment as far as it can go. It throws if Stripe does not answer. */
export async function collect(orderId) {
  const order = orderById(orderId);
  if (!WAITING.includes(order.status)) return order;
  if (isOverdue(order)) {
    await expire(order);
    return orderById(orderId);
  }
  let intent = await currentIntent(order);
  if (intent && intent.id === orderById(orderId).stripe_payment_intent_id) {
    if (intent.status === "requires_confirmation")
      intent = await confirmIntent(order, intent.id);
    await follow(orderId, intent);
  }
  return orderById(orderId);
}

export async function tryToCollect(orderId) {
  try {
    await collect(orderId);
  } catch (error) {
    if (!isStripeError(error)) throw error;
    log.warn("order.payment_unfinished", error, { order: orderId });
  }
}

export async function refresh(orderId) {
  const order = orderById(orderId);
  if (WAITING.includes(order.status) && order.stripe_payment_intent_id) {
    await follow(
      orderId,
      await stripe.paymentIntents.retrieve(order.stripe_payment_intent_id),
    );
  }
  return orderById(orderId);
}

/** The order that a charge or a PaymentIntent pays for, brought up to date. */
export async function orderPaidBy({ charge, payment_intent }) {
  const row = db.get(
    "SELECT id FROM orders WHERE stripe_charge_id = ? OR stripe_payment_intent_id = ?",
    charge,
    payment_intent,
  );
  return row && refresh(row.id);
}

export async function expireUnpaidOrders() {
  const waiting = db.all(
    "SELECT * FROM orders WHERE status IN ('pending', 'requires_action') ORDER BY rowid",
  );
  for (const order of waiting.filter(isOverdue)) await tryToCollect(order.id);
}
