import { callInOverdueAdvances } from "../advances/repayment.js"; // <feature advances/>
import { releaseParcels } from "../earnings/releases.js";
import * as log from "../lib/log.js";
import { finishOfferPayments } from "../offers/agreeing.js"; // <feature offers/>
import { cancelLateParcels } from "../orders/cancelling.js";
import { expireUnpaidOrders } from "../orders/payment.js";
import { presumeDeliveries } from "../orders/shipping.js";
import { makeScheduledPayouts } from "../payouts/payouts.js";
import { renewPlans } from "../plans/billing.js"; // <feature pro_plan/>
import { approveUnansweredReturns } from "../refunds/returns.js";
import { placeRepeatOrders } from "../repeats/ordering.js"; // <feature repeat_orders/>
import { releaseReserves } from "../reserves/releasing.js"; // <feature reserves/>
import { finishTipPayments } from "../tips/payment.js"; // <feature tips/>
import { sendEverything } from "./outgoing.js";

const JOBS = [
  expireUnpaidOrders,
  finishOfferPayments, // <feature offers/>
  finishTipPayments, // <feature tips/>
  cancelLateParcels,
  presumeDeliveries,
  approveUnansweredReturns,
  placeRepeatOrders, // <feature repeat_orders/>
  renewPlans, // <feature pro_plan/>
  callInOverdueAdvances, // <feature advances/>
  releaseParcels,
  releaseReserves, // <feature reserves/>
  makeScheduledPayouts,
  sendEverything,
];

export async function runDueWork() {
  const failed = [];
  for (const job of JOBS) {
    try {
      await job();
    } catch (error) {
      log.error("job.crashed", error, { job: job.name });
      failed.push(job.name);
    }
  }
  if (failed.length > 0)
    throw new Error(`These jobs crashed: ${failed.join(", ")}`);
}
