import { settings } from "../lib/config.js";
import { hasPlan } from "../plans/plans.js"; // <feature pro_plan/>

export function usualHoldDays(seller) {
  return seller.terms === "founding"
    ? settings.founding_hold_days
    : settings.hold_days;
}

export function holdDaysFor(seller) {
  const days = usualHoldDays(seller);
  if (hasPlan(seller.id)) return Math.min(days, settings.plan_hold_days); // <feature pro_plan/>
  return days;
}
