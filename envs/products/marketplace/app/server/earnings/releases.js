import { repayFromRelease } from "../advances/repayment.js"; // <feature advances/>
import { hasOpenDispute } from "../disputes/disputes.js";
import * as db from "../lib/db.js";
import * as log from "../lib/log.js";
import { now } from "../lib/time.js";
import { isActive } from "../people/sellers.js";
import { hasOpenClaim } from "../protection/claims.js"; // <feature protection/>
import { keepReserve } from "../reserves/reserves.js"; // <feature reserves/>
import { addDebt, payOffDebt, queueTransfer } from "./books.js";

export function isHeldUp(parcel) {
  if (!isActive(parcel.seller_id) || hasOpenDispute(parcel.order_id))
    return true;
  if (hasOpenClaim(parcel.id)) return true; // <feature protection/>
  return db.exists(
    "SELECT 1 FROM returns WHERE parcel_id = ? AND status = 'requested'",
    parcel.id,
  );
}

function release(parcel) {
  db.update("parcels", parcel.id, { released_at: now() });
  log.info("parcel.released", { parcel: parcel.id, earnings: parcel.earnings });
  if (parcel.earnings < 0) {
    addDebt(parcel.seller_id, -parcel.earnings);
    return;
  }
  let rest = parcel.earnings;
  rest -= keepReserve(parcel); // <feature reserves/>
  rest -= repayFromRelease(parcel); // <feature advances/>
  rest -= payOffDebt(parcel.seller_id, rest);
  queueTransfer(parcel.seller_id, rest, `Parcel ${parcel.id}`, parcel.id);
}

export function releaseParcels() {
  db.transaction(() => {
    const due = db.all(
      `SELECT p.* FROM parcels p
       JOIN orders o ON o.id = p.order_id
       WHERE p.status = 'delivered' AND p.released_at IS NULL
         AND p.release_at <= ? AND o.flow != 'destination'
       ORDER BY p.release_at, p.rowid`,
      now(),
    );
    for (const parcel of due) {
      if (!isHeldUp(parcel)) release(parcel);
    }
  });
}
