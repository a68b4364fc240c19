import { isDisputed } from "../disputes/disputes.js";
import {
  addEntry,
  chargeFee,
  debtOf,
  queueTransfer,
} from "../earnings/books.js";
import { settings } from "../lib/config.js";
import * as db from "../lib/db.js";
import { conflict } from "../lib/errors.js";
import { newId } from "../lib/ids.js";
import * as input from "../lib/input.js";
import * as log from "../lib/log.js";
import { formatMoney, percentOf, scaleDown, sum, toBps } from "../lib/money.js";
import { DAY, now } from "../lib/time.js";
import { isReleased } from "../orders/store.js";
import { isActive } from "../people/sellers.js";

export function openAdvanceOf(sellerId) {
  return db.get(
    "SELECT * FROM advances WHERE seller_id = ? AND status = 'open'",
    sellerId,
  );
}

export function outstandingOf(sellerId) {
  return openAdvanceOf(sellerId)?.outstanding ?? 0;
}

function isEligible(sellerId) {
  return (
    isActive(sellerId) && debtOf(sellerId) === 0 && !openAdvanceOf(sellerId)
  );
}

export function limitOf(sellerId) {
  if (!isEligible(sellerId)) return 0;
  const sent = db.all(
    "SELECT * FROM parcels WHERE seller_id = ? AND status IN ('shipped', 'delivered')",
    sellerId,
  );
  const security = sent.filter(
    (parcel) => !isReleased(parcel) && !isDisputed(parcel.order_id),
  );
  const earnings = Math.max(
    sum(security, (parcel) => parcel.earnings),
    0,
  );
  return scaleDown(earnings, toBps(settings.advance_limit_percent), 10000);
}

export function takeAdvance(sellerId, body, requestKey) {
  return db.transaction(() => {
    const earlier = db.get(
      "SELECT * FROM advances WHERE seller_id = ? AND request_key = ?",
      sellerId,
      requestKey,
    );
    if (earlier) return earlier;

    const amount = input.whole(body.amount, "amount");
    if (!isEligible(sellerId))
      throw conflict(
        "not_eligible",
        "You cannot have an advance at the moment.",
      );
    const limit = limitOf(sellerId);
    if (amount > limit)
      throw conflict("too_much", `Your limit is ${formatMoney(limit)}.`);

    const advance = db.insert("advances", {
      id: newId("adv"),
      seller_id: sellerId,
      amount,
      fee: percentOf(amount, settings.advance_fee_percent),
      outstanding: amount,
      status: "open",
      request_key: requestKey,
      due_at: now() + settings.advance_days * DAY,
      created_at: now(),
    });
    addEntry(sellerId, "advance", advance.id, amount);
    queueTransfer(sellerId, amount, `Advance ${advance.id}`);
    chargeFee(sellerId, advance.fee, advance.id);
    log.info("advance.made", { advance: advance.id, seller: sellerId, amount });
    return advance;
  });
}

export function showAdvance(advance) {
  return {
    id: advance.id,
    amount: advance.amount,
    fee: advance.fee,
    outstanding: advance.outstanding,
    due_at: advance.due_at,
    status: advance.status,
  };
}
