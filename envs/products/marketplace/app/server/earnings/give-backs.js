import * as db from "../lib/db.js";
import { newId } from "../lib/ids.js";
import { now } from "../lib/time.js";
import { isReleased, requireParcel } from "../orders/store.js";
import { drawOnReserve } from "../reserves/reserves.js"; // <feature reserves/>
import { availableOf } from "./balance.js";
import { addDebt, addEntry } from "./books.js";

function reversibleTransfers(parcelId) {
  return db.all(
    `SELECT t.id, t.amount - coalesce(sum(r.amount), 0) AS reversible
     FROM transfers t
     LEFT JOIN reversals r ON r.transfer_id = t.id
     WHERE t.parcel_id = ?
     GROUP BY t.id ORDER BY t.rowid`,
    parcelId,
  );
}

function recover(parcel, amount) {
  let owed = amount;
  owed -= drawOnReserve(parcel.id, owed); // <feature reserves/>
  for (const transfer of reversibleTransfers(parcel.id)) {
    const part = Math.min(
      owed,
      transfer.reversible,
      availableOf(parcel.seller_id),
    );
    if (part <= 0) continue;
    db.insert("reversals", {
      id: newId("rev"),
      transfer_id: transfer.id,
      amount: part,
      created_at: now(),
    });
    owed -= part;
  }
  addDebt(parcel.seller_id, owed);
}

export function giveBack(parcelId, amount) {
  const parcel = requireParcel(parcelId);
  db.update("parcels", parcel.id, { earnings: parcel.earnings - amount });
  addEntry(parcel.seller_id, "giveback", parcel.id, -amount);
  if (isReleased(parcel)) recover(parcel, amount);
}
