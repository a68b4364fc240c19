import { callInAdvance } from "../advances/repayment.js"; // <feature advances/>
import { isDisputed } from "../disputes/disputes.js";
import * as db from "../lib/db.js";
import { conflict } from "../lib/errors.js";
import * as log from "../lib/log.js";
import { now } from "../lib/time.js";
import { declineOffersTo } from "../offers/offers.js"; // <feature offers/>
import { cancelParcel } from "../orders/cancelling.js";
import { requireSeller } from "./sellers.js";

/** Returns the parcels that were cancelled. */
export function suspend(sellerId) {
  return db.transaction(() => {
    const seller = requireSeller(sellerId);
    if (seller.suspended_at)
      throw conflict("wrong_state", "The seller is suspended already.");
    db.update("sellers", seller.id, { suspended_at: now() });
    callInAdvance(seller.id); // <feature advances/>
    const unshipped = db
      .all(
        "SELECT * FROM parcels WHERE seller_id = ? AND status = 'paid' ORDER BY rowid",
        seller.id,
      )
      .filter((parcel) => !isDisputed(parcel.order_id));
    for (const parcel of unshipped) cancelParcel(parcel.id, "suspension");
    declineOffersTo(seller.id); // <feature offers/>
    log.info("seller.suspended", { seller: seller.id });
    return unshipped;
  });
}

export function reinstate(sellerId) {
  return db.transaction(() => {
    const seller = requireSeller(sellerId);
    if (!seller.suspended_at)
      throw conflict("wrong_state", "The seller is not suspended.");
    log.info("seller.reinstated", { seller: seller.id });
    return db.update("sellers", seller.id, { suspended_at: null });
  });
}
