import { requireUndisputed } from "../disputes/disputes.js";
import { settings } from "../lib/config.js";
import * as db from "../lib/db.js";
import { conflict, found, requireStatus } from "../lib/errors.js";
import { newId } from "../lib/ids.js";
import * as input from "../lib/input.js";
import * as log from "../lib/log.js";
import { DAY, now } from "../lib/time.js";
import { linesOf, parcelOfBuyer } from "../orders/store.js";
import { mailBuyer, mailSeller } from "../people/mail.js";
import { refundUnits } from "../refunds/units.js";
import { protectionFeeOf } from "./cover.js";

export function hasOpenClaim(parcelId) {
  return db.exists(
    "SELECT 1 FROM claims WHERE parcel_id = ? AND status = 'open'",
    parcelId,
  );
}

export function makeClaim(buyerId, parcelId, body) {
  return db.transaction(() => {
    const parcel = parcelOfBuyer(buyerId, parcelId);
    const reason = input.choice(body.reason, "reason", ["lost", "damaged"]);
    if (!protectionFeeOf(parcel.order_id))
      throw conflict("not_protected", "The order has no protection.");
    requireStatus(parcel, "parcel", "shipped", "delivered");
    if (db.exists("SELECT 1 FROM claims WHERE parcel_id = ?", parcel.id))
      throw conflict("wrong_state", "The parcel has had a claim.");
    requireUndisputed(parcel.order_id);
    if (now() >= parcel.shipped_at + settings.protection_days * DAY) {
      throw conflict(
        "too_late",
        `Claims are taken for ${settings.protection_days} days.`,
      );
    }
    const claim = db.insert("claims", {
      id: newId("clm"),
      parcel_id: parcel.id,
      order_id: parcel.order_id,
      buyer_id: buyerId,
      reason,
      status: "open",
      created_at: now(),
    });
    mailSeller(
      parcel.seller_id,
      "claim_opened",
      claim.id,
      "A buyer has made a claim",
      `They say that parcel ${parcel.id} was ${reason}. We are looking into it.`,
    );
    log.info("claim.opened", { claim: claim.id, parcel: parcel.id });
    return claim;
  });
}

function openClaim(id) {
  const claim = found(db.find("claims", id), "claim");
  requireStatus(claim, "claim", "open");
  return claim;
}

export function approveClaim(id, body) {
  const fundedBy = input.choice(body.funded_by, "funded_by", [
    "seller",
    "company",
  ]);
  return db.transaction(() => {
    const claim = openClaim(id);
    requireUndisputed(claim.order_id);
    db.run(
      "UPDATE returns SET status = 'withdrawn' WHERE parcel_id = ? AND status = 'requested'",
      claim.parcel_id,
    );
    const items = linesOf(claim.parcel_id).map((line) => ({
      line_id: line.id,
      quantity: line.quantity - line.returned,
    }));
    const refund = refundUnits(claim.parcel_id, items, {
      kind: "claim",
      reason: "faulty",
      fundedBy,
    });
    log.info("claim.approved", { claim: claim.id, funded_by: fundedBy });
    return db.update("claims", claim.id, {
      status: "approved",
      refund_id: refund?.id,
    });
  });
}

export function rejectClaim(id) {
  return db.transaction(() => {
    const claim = openClaim(id);
    mailBuyer(
      claim.buyer_id,
      "claim_rejected",
      claim.id,
      "About your claim",
      "We looked into your claim, and cannot pay it.",
    );
    return db.update("claims", claim.id, { status: "rejected" });
  });
}

export function rejectClaimsOn(orderId) {
  db.run(
    "UPDATE claims SET status = 'rejected' WHERE order_id = ? AND status = 'open'",
    orderId,
  );
}

export function showClaim(claim) {
  return {
    id: claim.id,
    parcel: claim.parcel_id,
    reason: claim.reason,
    status: claim.status,
    refund: claim.refund_id,
    created_at: claim.created_at,
  };
}
