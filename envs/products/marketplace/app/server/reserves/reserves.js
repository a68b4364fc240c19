import { settings } from "../lib/config.js";
import * as db from "../lib/db.js";
import { newId } from "../lib/ids.js";
import { percentOf } from "../lib/money.js";
import { DAY, now } from "../lib/time.js";
import { reservePercentOf } from "./percentages.js";

export function reservedOf(sellerId) {
  return db.number(
    "SELECT sum(remaining) FROM reserves WHERE seller_id = ?",
    sellerId,
  );
}

/** Returns what it keeps back. */
export function keepReserve(parcel) {
  const amount = percentOf(parcel.earnings, reservePercentOf(parcel.seller_id));
  if (amount > 0) {
    db.insert("reserves", {
      id: newId("rsv"),
      seller_id: parcel.seller_id,
      parcel_id: parcel.id,
      amount,
      remaining: amount,
      status: "held",
      release_at: now() + settings.reserve_days * DAY,
      created_at: now(),
    });
  }
  return amount;
}

/** Returns how much of `wanted` it had. */
export function drawOnReserve(parcelId, wanted) {
  const reserve = db.get(
    "SELECT * FROM reserves WHERE parcel_id = ?",
    parcelId,
  );
  if (!reserve) return 0;
  const drawn = Math.min(reserve.remaining, wanted);
  db.update("reserves", reserve.id, { remaining: reserve.remaining - drawn });
  return drawn;
}

export function showReserve(reserve) {
  return {
    id: reserve.id,
    parcel: reserve.parcel_id,
    amount: reserve.amount,
    remaining: reserve.remaining,
    release_at: reserve.release_at,
    status: reserve.status,
  };
}
