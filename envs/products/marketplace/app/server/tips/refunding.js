import { addDebt, addEntry } from "../earnings/books.js";
import * as db from "../lib/db.js";
import { conflict, found, requireStatus } from "../lib/errors.js";
import * as log from "../lib/log.js";
import { formatMoney } from "../lib/money.js";
import {
  firstOf,
  isRefused,
  isStripeError,
  stripe,
  withKey,
} from "../lib/stripe.js";
import { now } from "../lib/time.js";
import { mailBuyer } from "../people/mail.js";

function takeBack(tip, amount) {
  addDebt(tip.seller_id, amount);
  addEntry(tip.seller_id, "giveback", tip.id, -amount);
}

export function refundTip(id) {
  return db.transaction(() => {
    const tip = found(db.find("tips", id), "tip");
    const again = {
      refund_status: "queued",
      refund_round: tip.refund_round + 1,
    };
    if (
      db.exists(
        "SELECT 1 FROM disputes WHERE stripe_charge_id = ? AND status = 'open'",
        tip.stripe_charge_id,
      )
    ) {
      throw conflict("disputed", "The tip's payment is disputed.");
    }
    if (tip.status === "refunded" && tip.refund_status === "failed")
      return db.update("tips", tip.id, again);

    requireStatus(tip, "tip", "paid");
    takeBack(tip, tip.amount);
    mailBuyer(
      tip.buyer_id,
      "refund_issued",
      tip.id,
      "Your refund",
      `We are sending your tip of ${formatMoney(tip.charged, tip.currency)} back to your card.`,
    );
    log.info("tip.refunded", { tip: tip.id });
    return db.update("tips", tip.id, {
      ...again,
      status: "refunded",
      refunded_at: now(),
    });
  });
}

function recordRefund(tipId, round, made) {
  db.transaction(() => {
    const tip = db.find("tips", tipId);
    if (tip?.refund_round !== round || tip.refund_status === "failed") return;
    const failed = !made || ["failed", "canceled"].includes(made.status);
    db.update("tips", tip.id, {
      refund_status: failed ? "failed" : "sent",
      stripe_refund_id: made?.id,
    });
    if (failed) {
      mailBuyer(
        tip.buyer_id,
        "refund_failed",
        tip.id,
        "Your refund did not go through",
        "We still owe you this money. Please get in touch.",
      );
    }
  });
}

export function tipRefundChanged(made) {
  recordRefund(made.metadata.tip_id, Number(made.metadata.round), made);
}

async function createRefund(tip) {
  const charge = tip.stripe_charge_id;
  const metadata = { tip_id: tip.id, round: String(tip.refund_round) };
  const lookUp = () =>
    firstOf(
      stripe.refunds.list({ charge }),
      (each) => each.metadata.round === metadata.round,
    );
  const earlier = await lookUp();
  return (
    earlier ??
    withKey(
      `tip-refund-${tip.id}-r${metadata.round}`,
      (options) =>
        stripe.refunds.create(
          { charge, amount: tip.charged, metadata },
          options,
        ),
      lookUp,
    )
  );
}

export async function sendTipRefunds(tipId) {
  const queued = db.all(
    "SELECT * FROM tips WHERE refund_status = 'queued' AND (?1 IS NULL OR id = ?1)",
    tipId,
  );
  for (const tip of queued) {
    try {
      recordRefund(tip.id, tip.refund_round, await createRefund(tip));
    } catch (error) {
      if (!isStripeError(error)) throw error;
      log.warn("tip.refund_not_sent", error, { tip: tip.id });
      if (isRefused(error)) recordRefund(tip.id, tip.refund_round, undefined);
    }
  }
}

export function chargeBackTip(tipId, dispute) {
  const tip = db.find("tips", tipId);
  if (tip.status !== "refunded") takeBack(tip, dispute.amount);
  db.update("tips", tip.id, { status: "charged_back" });
}
