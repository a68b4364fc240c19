import { settings } from "../lib/config.js";
import * as db from "../lib/db.js";
import { Refusal } from "../lib/errors.js";
import * as log from "../lib/log.js";
import { percentOf } from "../lib/money.js";
import { DAY, now } from "../lib/time.js";
import { tryToCollect } from "../orders/payment.js";
import { placeOrder } from "../orders/placing.js";
import { mailBuyer } from "../people/mail.js";
import { proceedsOf } from "../pricing/amounts.js";
import { giveUp, monthlyDateAfter } from "./repeats.js";

export function applyRepeatDiscount(draft) {
  for (const line of draft.lines) {
    line.company_discount += percentOf(
      proceedsOf(line),
      settings.repeat_discount_percent,
    );
  }
}

function repeatOf(order) {
  return db.get(
    `SELECT r.* FROM repeats r
     JOIN repeat_orders o ON o.repeat_id = r.id
     WHERE o.order_id = ?`,
    order.id,
  );
}

export function repeatOrderPaid(order) {
  const repeat = repeatOf(order);
  const next = monthlyDateAfter(repeat, order.created_at);
  db.update("repeats", repeat.id, {
    failures: 0,
    next_at: Math.max(next, repeat.next_at),
  });
}

export function repeatOrderFailed(order) {
  const repeat = repeatOf(order);
  if (repeat.status !== "active") return;
  const failures = repeat.failures + 1;
  db.update("repeats", repeat.id, {
    failures,
    next_at: Math.max(order.created_at + DAY, repeat.next_at),
  });
  if (failures >= settings.repeat_attempts)
    giveUp(repeat, "Your card could not be charged.");
}

function placeNext(repeat) {
  const wish = {
    channel: "repeat",
    currency: repeat.currency,
    items: [{ listing: repeat.listing_id, quantity: repeat.quantity }],
  };
  try {
    const order = placeOrder(
      db.find("buyers", repeat.buyer_id),
      wish,
      repeat.card_id,
    );
    db.insert("repeat_orders", { order_id: order.id, repeat_id: repeat.id });
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    db.update("repeats", repeat.id, {
      next_at: monthlyDateAfter(repeat, now()),
    });
    mailBuyer(
      repeat.buyer_id,
      "repeat_skipped",
      repeat.id,
      "Nothing is coming this month",
      error.message,
    );
    log.info("repeat.skipped", { repeat: repeat.id, code: error.code });
  }
}

function dueRepeats() {
  return db.all(
    `SELECT * FROM repeats
     WHERE status = 'active' AND next_at <= ?
       AND id NOT IN (
         SELECT r.repeat_id FROM repeat_orders r
         JOIN orders o ON o.id = r.order_id
         WHERE o.status IN ('pending', 'requires_action')
       )
     ORDER BY next_at, rowid`,
    now(),
  );
}

export async function placeRepeatOrders() {
  db.transaction(() => dueRepeats().forEach(placeNext));
  const waiting = db.all(
    "SELECT id FROM orders WHERE status = 'pending' AND channel = 'repeat'",
  );
  for (const order of waiting) await tryToCollect(order.id);
}
