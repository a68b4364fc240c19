import { settings } from "../lib/config.js";
import * as db from "../lib/db.js";
import { percentOf } from "../lib/money.js";

export function protectionFeeFor(net) {
  return Math.max(
    percentOf(net, settings.protection_percent),
    settings.protection_min,
  );
}

export function recordCover(orderId, fee) {
  db.insert("covers", { order_id: orderId, fee });
}

export function protectionFeeOf(orderId) {
  return db.number("SELECT fee FROM covers WHERE order_id = ?", orderId);
}
