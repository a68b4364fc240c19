import { addDebt, addEntry } from "../earnings/books.js";
import { settings } from "../lib/config.js";
import * as db from "../lib/db.js";
import * as log from "../lib/log.js";
import { formatMoney, percentOf } from "../lib/money.js";
import { now } from "../lib/time.js";
import { mailSeller } from "../people/mail.js";
import { openAdvanceOf } from "./advances.js";

/** Returns what it keeps back. */
export function repayFromRelease(parcel) {
  const advance = openAdvanceOf(parcel.seller_id);
  if (!advance) return 0;
  const repaid = Math.min(
    percentOf(parcel.earnings, settings.advance_repay_percent),
    advance.outstanding,
  );
  const outstanding = advance.outstanding - repaid;
  db.update("advances", advance.id, {
    outstanding,
    status: outstanding === 0 ? "repaid" : "open",
  });
  addEntry(advance.seller_id, "repayment", advance.id, -repaid);
  return repaid;
}

export function callInAdvance(sellerId) {
  const advance = openAdvanceOf(sellerId);
  if (!advance) return;
  db.update("advances", advance.id, { outstanding: 0, status: "overdue" });
  addDebt(sellerId, advance.outstanding);
  addEntry(sellerId, "repayment", advance.id, -advance.outstanding);
  mailSeller(
    sellerId,
    "advance_overdue",
    advance.id,
    "Your advance is overdue",
    `${formatMoney(advance.outstanding)} has been added to what you owe us.`,
  );
  log.info("advance.overdue", {
    advance: advance.id,
    outstanding: advance.outstanding,
  });
}

export function callInOverdueAdvances() {
  db.transaction(() => {
    const due = db.all(
      "SELECT seller_id FROM advances WHERE status = 'open' AND due_at <= ?",
      now(),
    );
    for (const advance of due) callInAdvance(advance.seller_id);
  });
}
