import * as db from "../lib/db.js";
import { newId } from "../lib/ids.js";
import { now } from "../lib/time.js";

// Everything here runs inside the caller's transaction.

export function addEntry(sellerId, kind, reference, amount) {
  if (amount === 0) return;
  db.insert("entries", {
    seller_id: sellerId,
    kind,
    reference,
    amount,
    created_at: now(),
  });
}

export function debtOf(sellerId) {
  return db.number("SELECT debt FROM sellers WHERE id = ?", sellerId);
}

export function addDebt(sellerId, amount) {
  db.run("UPDATE sellers SET debt = debt + ? WHERE id = ?", amount, sellerId);
}

/** Returns how much of `most` was needed. */
export function payOffDebt(sellerId, most) {
  const paid = Math.min(debtOf(sellerId), most);
  addDebt(sellerId, -paid);
  return paid;
}

export function queueTransfer(sellerId, amount, description, parcelId) {
  if (amount === 0) return;
  db.insert("transfers", {
    id: newId("trf"),
    seller_id: sellerId,
    parcel_id: parcelId,
    amount,
    description,
    created_at: now(),
  });
}

export function chargeFee(sellerId, amount, reference) {
  addDebt(sellerId, amount);
  addEntry(sellerId, "fee", reference, -amount);
}

export function credit(sellerId, amount, description, parcelId) {
  queueTransfer(
    sellerId,
    amount - payOffDebt(sellerId, amount),
    description,
    parcelId,
  );
}
