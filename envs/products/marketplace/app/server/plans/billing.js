import { chargeFee } from "../earnings/books.js";
import { settings } from "../lib/config.js";
import * as db from "../lib/db.js";
import * as log from "../lib/log.js";
import { formatMoney } from "../lib/money.js";
import { addMonths, isoDate, now } from "../lib/time.js";
import { mailSeller } from "../people/mail.js";
import { requireSeller, statusOf } from "../people/sellers.js";

export function chargeMonth(plan) {
  const months = plan.months_charged + 1;
  const periodEnd = addMonths(plan.started_at, months);
  chargeFee(plan.seller_id, settings.plan_fee, plan.id);
  mailSeller(
    plan.seller_id,
    "plan_charged",
    plan.seller_id,
    "Your Pro plan",
    `We charged ${formatMoney(settings.plan_fee)} for the month up to ${isoDate(periodEnd)}.`,
  );
  log.info("plan.charged", { seller: plan.seller_id, month: months });
  return db.update("plans", plan.id, {
    months_charged: months,
    period_end: periodEnd,
  });
}

export function renewPlan(due) {
  let plan = due;
  while (plan.period_end <= now()) {
    if (statusOf(requireSeller(plan.seller_id)) === "suspended")
      return db.update("plans", plan.id, { status: "ended" });
    plan = chargeMonth(plan);
  }
  return plan;
}

export function renewPlans() {
  db.transaction(() => {
    const due = db.all(
      "SELECT * FROM plans WHERE status = 'active' AND period_end <= ?",
      now(),
    );
    for (const plan of due) renewPlan(plan);
  });
}
