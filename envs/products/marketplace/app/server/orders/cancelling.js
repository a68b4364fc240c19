import { moveStock } from "../catalog/listings.js";
import { isDisputed, requireUndisputed } from "../disputes/disputes.js";
import { chargeFee } from "../earnings/books.js";
import { giveBack } from "../earnings/give-backs.js";
import { voidLabelOf } from "../labels/labels.js"; // <feature labels/>
import { settings } from "../lib/config.js";
import * as db from "../lib/db.js";
import { requireStatus } from "../lib/errors.js";
import * as log from "../lib/log.js";
import { sum } from "../lib/money.js";
import { DAY, now } from "../lib/time.js";
import { commissionOf } from "../pricing/amounts.js";
import { protectionFeeOf } from "../protection/cover.js"; // <feature protection/>
import { issueRefund } from "../refunds/refunds.js";
import { recordCorrection } from "../reports/corrections.js";
import { releaseVoucherUse } from "../vouchers/redeeming.js"; // <feature vouchers/>
import {
  leftOfOrder,
  linesOf,
  orderById,
  parcelsOf,
  requireParcel,
} from "./store.js";

const SELLERS_FAULT = ["seller", "late"];

function isWhollyCancelled(orderId) {
  return parcelsOf(orderId).every((parcel) => parcel.status === "cancelled");
}

function buyerFeesOf(order) {
  const fees = [order.service_fee];
  fees.push(protectionFeeOf(order.id)); // <feature protection/>
  return sum(fees);
}

function feesToReturn(order) {
  if (!isWhollyCancelled(order.id)) return 0;
  return buyerFeesOf(order);
}

/** Undoes the sale on the seller's side. */
export function unsell(parcel, cause) {
  const lines = linesOf(parcel.id);
  db.update("parcels", parcel.id, { status: "cancelled", cancelled_at: now() });
  for (const line of lines) moveStock(line.listing_id, line.quantity);
  giveBack(parcel.id, parcel.earnings);
  recordCorrection(parcel.order_id, {
    commission: sum(lines, commissionOf) + parcel.parcel_fee,
  });
  if (SELLERS_FAULT.includes(cause))
    chargeFee(parcel.seller_id, settings.cancel_fee, parcel.id);
  voidLabelOf(parcel.id); // <feature labels/>
  if (isWhollyCancelled(parcel.order_id)) releaseVoucherUse(parcel.order_id); // <feature vouchers/>
  log.info("parcel.cancelled", { parcel: parcel.id, cause });
}

export function cancelParcel(parcelId, cause) {
  return db.transaction(() => {
    const parcel = requireParcel(parcelId);
    requireStatus(parcel, "parcel", "paid");
    requireUndisputed(parcel.order_id);
    unsell(parcel, cause);

    const order = orderById(parcel.order_id);
    const fees = feesToReturn(order);
    recordCorrection(order.id, {
      tax: sum(linesOf(parcel.id), (line) => line.tax),
      buyerFees: fees,
    });
    issueRefund(order, {
      parcelId: parcel.id,
      kind: "cancellation",
      amount: Math.min(parcel.total + fees, leftOfOrder(order)),
      fundedBy: "seller",
    });
    return requireParcel(parcel.id);
  });
}

export function cancelLateParcels() {
  db.transaction(() => {
    const late = db.all(
      `SELECT p.* FROM parcels p
       JOIN orders o ON o.id = p.order_id
       WHERE p.status = 'paid' AND o.paid_at <= ?
       ORDER BY p.rowid`,
      now() - settings.ship_days * DAY,
    );
    for (const parcel of late) {
      if (!isDisputed(parcel.order_id)) cancelParcel(parcel.id, "late");
    }
  });
}
