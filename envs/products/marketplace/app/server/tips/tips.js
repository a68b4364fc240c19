import { requireUndisputed } from "../disputes/disputes.js";
import { settings } from "../lib/config.js";
import * as db from "../lib/db.js";
import { conflict, invalid, requireStatus } from "../lib/errors.js";
import { newId } from "../lib/ids.js";
import * as input from "../lib/input.js";
import { DAY, now } from "../lib/time.js";
import { orderById, parcelOfBuyer } from "../orders/store.js";
import { chosenMethod } from "../people/cards.js";
import { isActive } from "../people/sellers.js";
import { convert } from "../pricing/rates.js";

const SMALLEST = 100;

function requireTippable(parcel) {
  requireStatus(parcel, "parcel", "delivered");
  if (now() >= parcel.delivered_at + settings.tip_days * DAY)
    throw conflict("too_late", `Tips are taken for ${settings.tip_days} days.`);
  if (!isActive(parcel.seller_id))
    throw conflict("unavailable", "The seller cannot take tips.");
  requireUndisputed(parcel.order_id);
  if (
    db.exists(
      "SELECT 1 FROM tips WHERE parcel_id = ? AND status != 'failed'",
      parcel.id,
    )
  ) {
    throw conflict("wrong_state", "The parcel has a tip.");
  }
}

export function startTip(buyer, parcelId, body, requestKey) {
  return db.transaction(() => {
    const parcel = parcelOfBuyer(buyer.id, parcelId);
    const earlier = db.get(
      "SELECT * FROM tips WHERE parcel_id = ? AND request_key = ?",
      parcel.id,
      requestKey,
    );
    if (earlier) return earlier;

    const amount = input.whole(
      body.amount,
      "amount",
      SMALLEST,
      settings.tip_max,
    );
    const method = chosenMethod(buyer, body);
    if (!method) throw invalid("A card is needed.");
    requireTippable(parcel);
    const order = orderById(parcel.order_id);
    return db.insert("tips", {
      id: newId("tip"),
      parcel_id: parcel.id,
      buyer_id: buyer.id,
      seller_id: parcel.seller_id,
      amount,
      currency: order.currency,
      charged: convert(amount, order.currency, order.rate),
      status: "pending",
      payment_method: method,
      request_key: requestKey,
      created_at: now(),
    });
  });
}

export function tipNeedsCard(cardId) {
  return db.exists(
    "SELECT 1 FROM tips WHERE payment_method = ? AND status = 'pending'",
    cardId,
  );
}

export function showTip(tip) {
  return {
    id: tip.id,
    parcel: tip.parcel_id,
    amount: tip.amount,
    currency: tip.currency,
    charged: tip.charged,
    status: tip.status,
    created_at: tip.created_at,
  };
}
