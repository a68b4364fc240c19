import * as db from "../lib/db.js";
import { newId } from "../lib/ids.js";
import * as log from "../lib/log.js";
import { scale } from "../lib/money.js";
import { now } from "../lib/time.js";
import { orderPaidBy } from "../orders/payment.js";
import { tipRefundChanged } from "../tips/refunding.js"; // <feature tips/>
import { refundedToCard } from "./refunds.js";
import { markFailed, recordAnswer, UNDELIVERED } from "./sending.js";

function recordDashboardRefund(order, made) {
  const before = refundedToCard(order.id);
  const after = scale(
    order.card_amount,
    before.charged + made.amount,
    order.charged,
  );
  const amount = Math.max(after - before.card_amount, 0);
  log.info("refund.from_dashboard", {
    order: order.id,
    stripe_refund: made.id,
  });
  return db.insert("refunds", {
    id: newId("ref"),
    order_id: order.id,
    kind: "dashboard",
    status: "sent",
    amount,
    card_amount: amount,
    charged: made.amount,
    funded_by: "company",
    stripe_refund_id: made.id,
    created_at: now(),
  });
}

export async function refundChanged(made) {
  if (made.metadata.tip_id) return tipRefundChanged(made); // <feature tips/>
  if (db.find("refunds", made.metadata.refund_id)) {
    return recordAnswer(
      made.metadata.refund_id,
      Number(made.metadata.round),
      made,
    );
  }
  const order = await orderPaidBy(made);
  if (!order) return;
  db.transaction(() => {
    if (
      db.exists(
        "SELECT 1 FROM replaced_refunds WHERE stripe_refund_id = ?",
        made.id,
      )
    )
      return;
    const refund =
      db.get("SELECT * FROM refunds WHERE stripe_refund_id = ?", made.id) ??
      recordDashboardRefund(order, made);
    if (UNDELIVERED.includes(made.status)) markFailed(refund.id, refund.round);
  });
}
