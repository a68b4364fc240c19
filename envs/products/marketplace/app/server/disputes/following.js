import { sendForOrder } from "../jobs/outgoing.js";
import * as db from "../lib/db.js";
import * as log from "../lib/log.js";
import { scale } from "../lib/money.js";
import { stripe } from "../lib/stripe.js";
import { now } from "../lib/time.js";
import { orderPaidBy } from "../orders/payment.js";
import { parcelsOf } from "../orders/store.js";
import { mailSeller } from "../people/mail.js";
import { chargeBackTip } from "../tips/refunding.js"; // <feature tips/>
import { tipPaidBy } from "../tips/payment.js"; // <feature tips/>
import { bearLoss } from "./losses.js";

const OUR_STATUS = {
  warning_needs_response: "inquiry",
  warning_under_review: "inquiry",
  warning_closed: "closed",
  prevented: "closed",
  needs_response: "open",
  under_review: "open",
  won: "won",
  lost: "lost",
};
const STAGE = { new: 0, inquiry: 1, open: 2, closed: 3, won: 3, lost: 3 };
const CHARGEBACKS = ["open", "won", "lost"];

function warnSellers(dispute) {
  for (const parcel of parcelsOf(dispute.order_id)) {
    if (parcel.status === "cancelled") continue;
    mailSeller(
      parcel.seller_id,
      "dispute_opened",
      dispute.id,
      "A buyer disputes a payment",
      `Parcel ${parcel.id} is on hold until the bank decides.`,
    );
  }
}

/** Returns the dispute, if its status has moved on. */
function advance(current, payment) {
  const before =
    db.find("disputes", current.id) ??
    db.insert("disputes", {
      id: current.id,
      order_id: payment.orderId,
      stripe_charge_id: current.charge,
      status: "new",
      reason: current.reason,
      charged: current.amount,
      amount: scale(payment.amount, current.amount, payment.charged),
      created_at: now(),
    });
  const status = OUR_STATUS[current.status];
  if (current.status.endsWith("under_review"))
    db.update("disputes", before.id, { answered_in: status });
  if (STAGE[status] <= STAGE[before.status]) return undefined;
  const dispute = db.update("disputes", before.id, {
    status,
    closed_at: STAGE[status] === STAGE.closed ? now() : null,
  });
  if (CHARGEBACKS.includes(status) && before.status !== "open")
    warnSellers(dispute);
  log.info(`dispute.${status}`, {
    dispute: dispute.id,
    order: dispute.order_id,
  });
  return dispute;
}

export async function followDispute(current) {
  const order = await orderPaidBy(current);
  if (order) {
    db.transaction(() => {
      const dispute = advance(current, {
        orderId: order.id,
        amount: order.card_amount,
        charged: order.charged,
      });
      if (dispute?.status === "lost") bearLoss(dispute);
    });
    await sendForOrder(order.id);
  }
  // <feature tips>
  const tip = await tipPaidBy(current.payment_intent);
  if (tip) {
    db.transaction(() => {
      const dispute = advance(current, tip);
      if (dispute?.status === "lost") chargeBackTip(tip.id, dispute);
    });
  }
  // </feature>
}

export async function disputeChanged({ id }) {
  await followDispute(await stripe.disputes.retrieve(id));
}
