import { settings } from "../lib/config.js";
import * as db from "../lib/db.js";
import * as log from "../lib/log.js";
import { mailSeller } from "../people/mail.js";

export function reservePercentOf(sellerId) {
  return db.number(
    "SELECT percent FROM reserve_percentages WHERE seller_id = ?",
    sellerId,
  );
}

export function setReservePercent(sellerId, percent) {
  db.transaction(() => {
    if (percent === reservePercentOf(sellerId)) return;
    db.run(
      "INSERT OR REPLACE INTO reserve_percentages (seller_id, percent) VALUES (?, ?)",
      sellerId,
      percent,
    );
    mailSeller(
      sellerId,
      "reserve_changed",
      sellerId,
      "Your reserve has changed",
      `We keep back ${percent}% of each release for ${settings.reserve_days} days.`,
    );
    log.info("reserve.percent_set", { seller: sellerId, percent });
  });
}

export function raiseReserve(sellerId) {
  setReservePercent(
    sellerId,
    Math.max(reservePercentOf(sellerId), settings.reserve_percent),
  );
}
