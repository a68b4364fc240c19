import * as db from "../lib/db.js";
import { conflict, found } from "../lib/errors.js";
import { hashToken, newId, newToken } from "../lib/ids.js";
import * as input from "../lib/input.js";
import { toBps } from "../lib/money.js";
import { now } from "../lib/time.js";
import { nextPayoutDay } from "../payouts/schedule.js";

export function requireSeller(id) {
  return found(db.find("sellers", id), "seller");
}

export function statusOf(seller) {
  if (seller.suspended_at) return "suspended";
  if (seller.transfers_active) return "active";
  return seller.activated_at ? "restricted" : "onboarding";
}

export function isActive(sellerId) {
  return statusOf(db.find("sellers", sellerId)) === "active";
}

export function agreedPercent(seller) {
  return seller.commission_bps === null
    ? seller.commission_percent
    : seller.commission_bps / 100;
}

export function setAgreedPercent(seller, value) {
  const bps =
    value === null
      ? null
      : toBps(input.percent(value, "agreed_percent", 0, 50));
  return db.update("sellers", seller.id, {
    commission_bps: bps,
    commission_percent: null,
  });
}

export function signUpSeller(body) {
  const email = input.email(body.email);
  const name = input.text(body.name, "name");
  const token = newToken();
  return db.transaction(() => {
    if (
      db.exists("SELECT 1 FROM sellers WHERE lower(trim(email)) = ?", email)
    ) {
      throw conflict("email_taken", "A seller has that address already.");
    }
    const seller = db.insert("sellers", {
      id: newId("sel"),
      email,
      name,
      token_hash: hashToken(token),
      payout_schedule: "weekly",
      next_payout_at: nextPayoutDay("weekly", null, now()),
      created_at: now(),
    });
    return { seller, token };
  });
}

export function showSeller(seller) {
  return {
    id: seller.id,
    email: seller.email,
    name: seller.name,
    status: statusOf(seller),
    stripe_account: seller.stripe_account_id,
    agreed_percent: agreedPercent(seller),
    payout_schedule: seller.payout_schedule,
    payout_day: seller.payout_day,
    payouts_paused: Boolean(seller.payouts_paused),
  };
}
