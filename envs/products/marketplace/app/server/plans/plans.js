import * as db from "../lib/db.js";
import { conflict } from "../lib/errors.js";
import { newId } from "../lib/ids.js";
import * as log from "../lib/log.js";
import { now } from "../lib/time.js";
import { isActive } from "../people/sellers.js";
import { chargeMonth, renewPlan } from "./billing.js";

export function currentPlan(sellerId) {
  return db.get(
    `SELECT * FROM plans
     WHERE seller_id = ?
       AND (status = 'active' OR (status = 'ending' AND period_end > ?))`,
    sellerId,
    now(),
  );
}

export function hasPlan(sellerId) {
  return currentPlan(sellerId) !== undefined;
}

export function joinPlan(sellerId) {
  db.transaction(() => {
    const plan = currentPlan(sellerId);
    if (!isActive(sellerId))
      throw conflict("wrong_state", "Only an active seller can join.");
    if (plan?.status === "active")
      throw conflict("wrong_state", "You are on the plan already.");
    if (plan) {
      db.update("plans", plan.id, { status: "active" });
    } else {
      const time = now();
      chargeMonth(
        db.insert("plans", {
          id: newId("pln"),
          seller_id: sellerId,
          status: "active",
          started_at: time,
          months_charged: 0,
          period_end: time,
        }),
      );
    }
    log.info("plan.joined", { seller: sellerId });
  });
}

export function leavePlan(sellerId) {
  db.transaction(() => {
    const plan = currentPlan(sellerId);
    if (plan?.status !== "active")
      throw conflict("wrong_state", "You have no active plan.");
    if (renewPlan(plan).status === "active")
      db.update("plans", plan.id, { status: "ending" });
    log.info("plan.left", { seller: sellerId });
  });
}

export function showPlan(sellerId) {
  const plan = currentPlan(sellerId);
  return {
    status: plan?.status ?? "none",
    period_end: plan?.period_end ?? null,
  };
}
