import { sendReversals, sendTransfers } from "../earnings/transfers.js";
import { parcelsOf } from "../orders/store.js";
import { sendPayouts } from "../payouts/bank.js";
import { sendRefunds } from "../refunds/sending.js";
import { sendTipRefunds } from "../tips/refunding.js"; // <feature tips/>

// These take to Stripe what the books have decided. A null id means everyone's.

export async function sendForSeller(sellerId) {
  await sendTransfers(sellerId);
  await sendReversals(sellerId);
  await sendPayouts(sellerId);
}

export async function sendForOrder(orderId) {
  await sendRefunds(orderId);
  for (const parcel of parcelsOf(orderId))
    await sendForSeller(parcel.seller_id);
}

export async function sendEverything() {
  await sendRefunds(null);
  await sendTipRefunds(null); // <feature tips/>
  await sendForSeller(null);
}
