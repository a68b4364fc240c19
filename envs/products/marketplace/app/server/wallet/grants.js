import { settings } from "../lib/config.js";
import * as db from "../lib/db.js";
import { newId } from "../lib/ids.js";
import * as log from "../lib/log.js";
import { formatMoney, sum } from "../lib/money.js";
import { DAY, isoDate, now } from "../lib/time.js";
import { mailBuyer } from "../people/mail.js";

export function grantCredit(buyerId, { amount, source, note, requestKey }) {
  const grant = db.insert("credit_grants", {
    id: newId("crd"),
    buyer_id: buyerId,
    amount,
    remaining: amount,
    source,
    note,
    request_key: requestKey,
    expires_at: now() + settings.credit_days * DAY,
    created_at: now(),
  });
  mailBuyer(
    buyerId,
    "credit_added",
    grant.id,
    "You have store credit",
    `${formatMoney(amount)} is yours to spend until ${isoDate(grant.expires_at)}.`,
  );
  log.info("credit.granted", {
    grant: grant.id,
    buyer: buyerId,
    amount,
    source,
  });
  return grant;
}

export function spendableGrants(buyerId) {
  return db.all(
    `SELECT * FROM credit_grants
     WHERE buyer_id = ? AND remaining > 0 AND expires_at > ?
     ORDER BY expires_at, rowid`,
    buyerId,
    now(),
  );
}

export function creditOf(buyerId) {
  return sum(spendableGrants(buyerId), (grant) => grant.remaining);
}

export function creditOutstanding() {
  return db.number(
    "SELECT sum(remaining) FROM credit_grants WHERE expires_at > ?",
    now(),
  );
}

export function askForCredit(returnId) {
  db.insert("returns_for_credit", { return_id: returnId });
}

export function wantsCredit(returnId) {
  return db.exists(
    "SELECT 1 FROM returns_for_credit WHERE return_id = ?",
    returnId,
  );
}

export function showGrant(grant) {
  return {
    id: grant.id,
    amount: grant.amount,
    remaining: grant.remaining,
    expires_at: grant.expires_at,
  };
}
