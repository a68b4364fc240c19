import { availableOf } from "../earnings/balance.js";
import { addEntry, chargeFee } from "../earnings/books.js";
import { settings } from "../lib/config.js";
import * as db from "../lib/db.js";
import { conflict } from "../lib/errors.js";
import { newId } from "../lib/ids.js";
import * as input from "../lib/input.js";
import * as log from "../lib/log.js";
import { formatMoney } from "../lib/money.js";
import { now, startOfMonth } from "../lib/time.js";
import { statusOf } from "../people/sellers.js";
import { nextPayoutDay, SCHEDULES } from "./schedule.js";

function canBePaid(seller) {
  return (
    statusOf(seller) === "active" &&
    seller.payouts_enabled &&
    !seller.payouts_paused
  );
}

function record(sellerId, amount, scheduled, requestKey) {
  const payout = db.insert("payouts", {
    id: newId("pay"),
    seller_id: sellerId,
    amount,
    status: "queued",
    scheduled,
    request_key: requestKey,
    created_at: now(),
  });
  addEntry(sellerId, "payout", payout.id, -amount);
  log.info("payout.decided", { payout: payout.id, seller: sellerId, amount });
  return payout;
}

function hasUsedFreePayout(sellerId) {
  return db.exists(
    `SELECT 1 FROM payouts
     WHERE seller_id = ? AND created_at >= ?
       AND NOT scheduled AND status != 'failed'`,
    sellerId,
    startOfMonth(now()),
  );
}

export function requestPayout(sellerId, wanted, requestKey) {
  return db.transaction(function () {
    const earlier = db.get(
      "SELECT * FROM payouts WHERE seller_id = ? AND request_key = ?",
      sellerId,
      requestKey,
    );
    if (earlier) return earlier;

    const available = availableOf(sellerId);
    const amount = input.optional(wanted, input.whole, "amount") ?? available;
    if (!canBePaid(db.find("sellers", sellerId)))
      throw conflict(
        "payouts_blocked",
        "Payouts cannot be made at the moment.",
      );
    if (amount < settings.min_payout)
      throw conflict(
        "too_little",
        "A payout is at least " + formatMoney(settings.min_payout) + ".",
      );
    if (amount > available)
      throw conflict(
        "too_much",
        "You have " + formatMoney(available) + " available.",
      );

    const costsFee = hasUsedFreePayout(sellerId);
    const payout = record(sellerId, amount, false, requestKey);
    if (costsFee) chargeFee(sellerId, settings.payout_fee, payout.id);
    return payout;
  });
}

export function setSchedule(sellerId, body) {
  const schedule = input.choice(body.schedule, "schedule", SCHEDULES);
  const day =
    schedule === "monthly" ? input.whole(body.day, "day", 1, 31) : null;
  return db.update("sellers", sellerId, {
    payout_schedule: schedule,
    payout_day: day,
    next_payout_at: nextPayoutDay(schedule, day, now()),
  });
}

export function makeScheduledPayouts() {
  db.transaction(function () {
    const due = db.all(
      "SELECT * FROM sellers WHERE next_payout_at <= ?",
      now(),
    );
    for (const seller of due) {
      db.update("sellers", seller.id, {
        next_payout_at: nextPayoutDay(
          seller.payout_schedule,
          seller.payout_day,
          now(),
        ),
      });
      const available = availableOf(seller.id);
      if (canBePaid(seller) && available >= settings.min_payout)
        record(seller.id, available, true);
    }
  });
}

export function showPayout(payout) {
  return {
    id: payout.id,
    amount: payout.amount,
    status: payout.status,
    scheduled: Boolean(payout.scheduled),
    created_at: payout.created_at,
  };
}
