import * as db from "../lib/db.js";
import { newId } from "../lib/ids.js";
import * as log from "../lib/log.js";
import { formatMoney, scale } from "../lib/money.js";
import { now } from "../lib/time.js";
import { mailBuyer } from "../people/mail.js";
import { grantCredit } from "../wallet/grants.js"; // <feature wallet/>

export function refundsOf(orderId) {
  return db.all(
    "SELECT * FROM refunds WHERE order_id = ? ORDER BY rowid",
    orderId,
  );
}

export function refundedToCard(orderId) {
  return db.get(
    `SELECT coalesce(sum(card_amount), 0) AS card_amount,
            coalesce(sum(charged), 0) AS charged
     FROM refunds WHERE order_id = ?`,
    orderId,
  );
}

export function showRefund(refund) {
  return {
    id: refund.id,
    order: refund.order_id,
    parcel: refund.parcel_id,
    kind: refund.kind,
    status: refund.status,
    amount: refund.amount,
    credit: refund.amount - refund.card_amount, // <feature wallet/>
    card_amount: refund.card_amount,
    charged: refund.charged,
    created_at: refund.created_at,
  };
}

function cardPart(order, details) {
  if (details.toCredit) return 0; // <feature wallet/>
  return Math.min(
    details.amount,
    order.card_amount - refundedToCard(order.id).card_amount,
  );
}

function inCardsCurrency(order, cardAmount) {
  if (cardAmount === 0) return 0;
  const before = refundedToCard(order.id);
  const after = scale(
    order.charged,
    before.card_amount + cardAmount,
    order.card_amount,
  );
  return Math.max(after - before.charged, 0);
}

/** Records a refund, inside the caller's transaction. `sendRefunds` takes it to Stripe. */
export function issueRefund(order, details) {
  if (details.amount <= 0) return undefined;
  const cardAmount = Math.max(cardPart(order, details), 0);
  const charged = inCardsCurrency(order, cardAmount);
  const refund = db.insert("refunds", {
    id: newId("ref"),
    order_id: order.id,
    parcel_id: details.parcelId,
    kind: details.kind,
    status: charged > 0 ? "queued" : "sent",
    amount: details.amount,
    card_amount: cardAmount,
    charged,
    funded_by: details.fundedBy,
    given_by: details.givenBy,
    request_key: details.requestKey,
    created_at: now(),
  });
  // <feature wallet>
  if (refund.amount > cardAmount) {
    grantCredit(order.buyer_id, {
      amount: refund.amount - cardAmount,
      source: "refund",
      note: `Refund ${refund.id}`,
    });
  }
  // </feature>
  mailBuyer(
    order.buyer_id,
    "refund_issued",
    refund.id,
    "Your refund",
    `We are sending ${formatMoney(charged, order.currency)} back to your card for order ${order.id}.`,
  );
  log.info("refund.issued", {
    refund: refund.id,
    order: order.id,
    kind: refund.kind,
    amount: refund.amount,
  });
  return refund;
}
