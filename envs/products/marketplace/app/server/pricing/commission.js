import { settings } from "../lib/config.js";
import * as money from "../lib/money.js";
import { agreedPercent } from "../people/sellers.js";
import { hasPlan } from "../plans/plans.js"; // <feature pro_plan/>
import { proceedsOf } from "./amounts.js";

function percentFor(seller, category) {
  const usual = settings.commission_percent[category];
  const agreed = agreedPercent(seller);
  // <feature pro_plan>
  if (hasPlan(seller.id)) {
    const reduced = Math.max(usual - settings.plan_points, 0);
    return Math.min(agreed ?? reduced, reduced);
  }
  // </feature>
  return agreed ?? usual;
}

export function commissionFor(seller, line) {
  const bps = money.toBps(percentFor(seller, line.category));
  const commission = money.scale(proceedsOf(line), bps, 10000);
  // <feature commission_cap>
  const cap = settings.commission_cap * line.quantity;
  if (commission > cap) return cap;
  // </feature>
  return commission;
}

export function parcelFeeFor(seller) {
  if (hasPlan(seller.id)) return 0; // <feature pro_plan/>
  return seller.terms === "founding" ? 0 : settings.parcel_fee;
}
