import { requireUndisputed } from "../disputes/disputes.js";
import { labelTracking, settleLabel } from "../labels/labels.js"; // <feature labels/>
import { settings } from "../lib/config.js";
import * as db from "../lib/db.js";
import { requireStatus } from "../lib/errors.js";
import * as input from "../lib/input.js";
import * as log from "../lib/log.js";
import { DAY, now } from "../lib/time.js";
import { mailBuyer } from "../people/mail.js";
import { usualHoldDays } from "../pricing/holds.js";
import { orderById, requireParcel } from "./store.js";

export function shipParcel(parcelId, given) {
  return db.transaction(() => {
    const parcel = requireParcel(parcelId);
    requireStatus(parcel, "parcel", "paid");
    requireUndisputed(parcel.order_id);
    given ??= labelTracking(parcel.id); // <feature labels/>
    const tracking = input.text(given, "tracking");
    settleLabel(parcel.id, tracking); // <feature labels/>
    mailBuyer(
      orderById(parcel.order_id).buyer_id,
      "parcel_shipped",
      parcel.id,
      "A parcel is on its way",
      `Its tracking number is ${tracking}.`,
    );
    log.info("parcel.shipped", { parcel: parcel.id });
    return db.update("parcels", parcel.id, {
      status: "shipped",
      tracking,
      shipped_at: now(),
    });
  });
}

export function deliverParcel(parcelId, at) {
  return db.transaction(() => {
    const parcel = requireParcel(parcelId);
    requireStatus(parcel, "parcel", "shipped");
    const holdDays =
      parcel.hold_days ?? usualHoldDays(db.find("sellers", parcel.seller_id));
    log.info("parcel.delivered", { parcel: parcel.id });
    return db.update("parcels", parcel.id, {
      status: "delivered",
      delivered_at: at,
      release_at: at + holdDays * DAY,
    });
  });
}

export function presumeDeliveries() {
  const transit = settings.transit_days * DAY;
  db.transaction(() => {
    const due = db.all(
      "SELECT * FROM parcels WHERE status = 'shipped' AND shipped_at <= ?",
      now() - transit,
    );
    for (const parcel of due)
      deliverParcel(parcel.id, parcel.shipped_at + transit);
  });
}
