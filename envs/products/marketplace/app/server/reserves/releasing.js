import { credit } from "../earnings/books.js";
import { isHeldUp } from "../earnings/releases.js";
import * as db from "../lib/db.js";
import { found, requireStatus } from "../lib/errors.js";
import * as log from "../lib/log.js";
import { now } from "../lib/time.js";
import { requireParcel } from "../orders/store.js";

export function releaseReserve(id) {
  return db.transaction(() => {
    const reserve = found(db.find("reserves", id), "reserve");
    requireStatus(reserve, "reserve", "held");
    credit(
      reserve.seller_id,
      reserve.remaining,
      `Reserve of parcel ${reserve.parcel_id}`,
      reserve.parcel_id,
    );
    log.info("reserve.released", {
      reserve: reserve.id,
      amount: reserve.remaining,
    });
    return db.update("reserves", reserve.id, {
      status: "released",
      remaining: 0,
    });
  });
}

export function releaseReserves() {
  db.transaction(() => {
    const due = db.all(
      `SELECT * FROM reserves WHERE status = 'held' AND release_at <= ?
       ORDER BY release_at, rowid`,
      now(),
    );
    for (const reserve of due) {
      if (!isHeldUp(requireParcel(reserve.parcel_id)))
        releaseReserve(reserve.id);
    }
  });
}
