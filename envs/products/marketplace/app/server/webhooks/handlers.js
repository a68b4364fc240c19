import { isDisputed } from "../disputes/disputes.js"; // <feature fraud_warnings/>
import { disputeChanged } from "../disputes/following.js";
import { sendForOrder } from "../jobs/outgoing.js"; // <feature fraud_warnings/>
import * as db from "../lib/db.js"; // <feature fraud_warnings/>
import { cancelParcel } from "../orders/cancelling.js"; // <feature fraud_warnings/>
import { orderPaidBy } from "../orders/payment.js";
import { parcelsOf } from "../orders/store.js"; // <feature fraud_warnings/>
import { payoutChanged } from "../payouts/bank.js";
import { accountUpdated } from "../people/onboarding.js";
import { refundChanged } from "../refunds/events.js";
import { tipPaidBy } from "../tips/payment.js"; // <feature tips/>

async function intentChanged(intent) {
  await orderPaidBy({ payment_intent: intent.id });
  await tipPaidBy(intent.id); // <feature tips/>
}

// <feature fraud_warnings>
async function fraudWarned(warning) {
  const order = await orderPaidBy(warning);
  if (!order) return;
  db.transaction(() => {
    if (isDisputed(order.id)) return;
    for (const parcel of parcelsOf(order.id)) {
      if (parcel.status === "paid") cancelParcel(parcel.id, "fraud");
    }
  });
  await sendForOrder(order.id);
}
// </feature>

const OF_PLATFORM = {
  "payment_intent.succeeded": intentChanged,
  "payment_intent.payment_failed": intentChanged,
  "refund.created": refundChanged,
  "refund.failed": refundChanged,
  "charge.dispute.created": disputeChanged,
  "charge.dispute.updated": disputeChanged,
  "charge.dispute.closed": disputeChanged,
  "radar.early_fraud_warning.created": fraudWarned, // <feature fraud_warnings/>
};

const OF_SELLERS = {
  "account.updated": accountUpdated,
  "payout.paid": payoutChanged,
  "payout.failed": payoutChanged,
};

export async function handleEvent(event) {
  const handlers = event.account ? OF_SELLERS : OF_PLATFORM;
  await handlers[event.type]?.(event.data.object, event.account);
}
