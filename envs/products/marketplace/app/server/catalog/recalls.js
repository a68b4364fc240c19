import { isDisputed } from "../disputes/disputes.js";
import * as db from "../lib/db.js";
import * as log from "../lib/log.js";
import { declineOffersFor } from "../offers/offers.js"; // <feature offers/>
import { cancelParcel } from "../orders/cancelling.js";
import { refundUnits } from "../refunds/units.js";
import { stopRepeatsOf } from "../repeats/repeats.js"; // <feature repeat_orders/>
import { requireListing } from "./listings.js";

function withdrawReturnsOf(lineId) {
  db.run(
    `UPDATE returns SET status = 'withdrawn'
     WHERE status = 'requested'
       AND id IN (SELECT return_id FROM return_items WHERE line_id = ?)`,
    lineId,
  );
}

function recallLine(line, parcel) {
  if (parcel.status === "paid") {
    cancelParcel(parcel.id, "recall");
  } else {
    withdrawReturnsOf(line.id);
    const items = [
      { line_id: line.id, quantity: line.quantity - line.returned },
    ];
    refundUnits(parcel.id, items, {
      kind: "return",
      reason: "faulty",
      fundedBy: "seller",
    });
  }
}

/** Returns the ids of the orders that were touched. */
export function recall(listingId) {
  return db.transaction(() => {
    const listing = requireListing(listingId);
    db.update("listings", listing.id, { status: "recalled" });
    declineOffersFor(listing.id); // <feature offers/>
    stopRepeatsOf(listing.id); // <feature repeat_orders/>

    const sold = db.all(
      `SELECT l.* FROM lines l
       JOIN parcels p ON p.id = l.parcel_id
       WHERE l.listing_id = ? AND l.returned < l.quantity
         AND p.status IN ('paid', 'shipped', 'delivered')
       ORDER BY l.rowid`,
      listing.id,
    );
    const orderIds = [];
    for (const line of sold) {
      const parcel = db.find("parcels", line.parcel_id);
      if (isDisputed(parcel.order_id)) continue;
      recallLine(line, parcel);
      orderIds.push(parcel.order_id);
    }
    log.info("listing.recalled", {
      listing: listing.id,
      orders: orderIds.length,
    });
    return orderIds;
  });
}
