import { settings } from "../lib/config.js";
import { clamp, percentOf } from "../lib/money.js";
import { countryOf } from "../people/buyers.js";
import { netOf } from "./amounts.js";

export function taxFor(buyer, line) {
  if (buyer.tax_exempt) return 0;
  return percentOf(netOf(line), settings.tax_percent[countryOf(buyer)] ?? 0);
}

export function serviceFeeFor(buyer, channel, net) {
  if (channel === "staff" || buyer.tier === "charter") return 0;
  return clamp(
    percentOf(net, settings.service_fee_percent),
    settings.service_fee_min,
    settings.service_fee_max,
  );
}
