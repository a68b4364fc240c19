import { availableOf } from "../earnings/balance.js";
import { settings } from "../lib/config.js";
import * as db from "../lib/db.js";
import { sum } from "../lib/money.js";
import { stripe } from "../lib/stripe.js";
import { tipCharge, tipRefund } from "../tips/figures.js"; // <feature tips/>

function ourCharge(charge) {
  if (charge.metadata.tip_id) return tipCharge(charge.id); // <feature tips/>
  return db.get(
    `SELECT charged AS amount, currency FROM orders
     WHERE stripe_charge_id = ? AND status = 'paid'`,
    charge.id,
  );
}

function ourRefund(refund) {
  if (refund.metadata.tip_id) return tipRefund(refund.id); // <feature tips/>
  return db.get(
    `SELECT r.charged AS amount, o.currency FROM refunds r
     JOIN orders o ON o.id = r.order_id
     WHERE r.stripe_refund_id = ?`,
    refund.id,
  );
}

function ourTransfer(transfer) {
  const row = db.get(
    "SELECT * FROM transfers WHERE stripe_transfer_id = ?",
    transfer.id,
  );
  if (!row) return undefined;
  const reversed = db.number(
    "SELECT sum(amount) FROM reversals WHERE transfer_id = ?",
    row.id,
  );
  return { amount: row.amount - reversed, currency: settings.currency };
}

const SOURCES = [
  {
    type: "charge",
    list: (params) => stripe.charges.list(params),
    counts: (charge) =>
      charge.status === "succeeded" && charge.metadata.purpose !== "float",
    amount: (charge) => charge.amount,
    ours: ourCharge,
  },
  {
    type: "refund",
    list: (params) => stripe.refunds.list(params),
    counts: (refund) => !["failed", "canceled"].includes(refund.status),
    amount: (refund) => refund.amount,
    ours: ourRefund,
  },
  {
    type: "transfer",
    list: (params) => stripe.transfers.list(params),
    counts: () => true,
    amount: (transfer) => transfer.amount - transfer.amount_reversed,
    ours: ourTransfer,
  },
];

function problemWith(source, object) {
  const ours = source.ours(object);
  if (!ours) return "unknown";
  const agrees =
    ours.amount === source.amount(object) &&
    ours.currency.toLowerCase() === object.currency;
  return agrees ? undefined : "amount";
}

export async function reconcile({ start, end }) {
  const result = { checked: 0, mismatches: [] };
  for (const source of SOURCES) {
    for await (const object of source.list({
      created: { gte: start, lt: end },
      limit: 100,
    })) {
      if (!source.counts(object)) continue;
      result.checked += 1;
      const problem = problemWith(source, object);
      if (problem)
        result.mismatches.push({ type: source.type, id: object.id, problem });
    }
  }
  return result;
}

export async function reconcileSeller(seller) {
  let held = 0;
  if (seller.stripe_account_id) {
    const balance = await stripe.balance.retrieve(
      {},
      { stripeAccount: seller.stripe_account_id },
    );
    held = sum(
      [...balance.available, ...balance.pending],
      (funds) => funds.amount,
    );
  }
  const books = availableOf(seller.id);
  return { books, stripe: held, difference: held - books };
}
