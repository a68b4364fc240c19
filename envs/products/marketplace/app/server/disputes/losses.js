import { chargeFee } from "../earnings/books.js";
import { giveBack } from "../earnings/give-backs.js";
import { settings } from "../lib/config.js";
import * as db from "../lib/db.js";
import { clamp, split } from "../lib/money.js";
import { unsell } from "../orders/cancelling.js";
import { leftOfParcel, parcelsOf } from "../orders/store.js";
import { rejectClaimsOn } from "../protection/claims.js"; // <feature protection/>
import { raiseReserve } from "../reserves/percentages.js"; // <feature reserves/>

function rejectWaitingRequests(orderId) {
  db.run(
    `UPDATE returns SET status = 'rejected'
     WHERE status = 'requested'
       AND parcel_id IN (SELECT id FROM parcels WHERE order_id = ?)`,
    orderId,
  );
  rejectClaimsOn(orderId); // <feature protection/>
}

function chargeSellers(dispute, parcels) {
  const parts = split(dispute.amount, parcels.map(leftOfParcel));
  const sent = parcels
    .map((parcel, index) => ({ parcel, part: parts[index] }))
    .filter(({ parcel }) => parcel.status !== "paid");
  const fees = split(
    settings.dispute_fee,
    sent.map(({ parcel }) => leftOfParcel(parcel)),
  );
  sent.forEach(({ parcel, part }, index) => {
    const amount = clamp(parcel.earnings, 0, part);
    giveBack(parcel.id, amount);
    chargeFee(parcel.seller_id, fees[index], dispute.id);
    if (amount > 0) raiseReserve(parcel.seller_id); // <feature reserves/>
  });
}

export function bearLoss(dispute) {
  const parcels = parcelsOf(dispute.order_id).filter(
    (parcel) => parcel.status !== "cancelled",
  );
  chargeSellers(dispute, parcels);
  for (const parcel of parcels) {
    if (parcel.status === "paid") unsell(parcel, "dispute");
  }
  rejectWaitingRequests(dispute.order_id);
}
