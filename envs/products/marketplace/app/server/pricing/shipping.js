import { settings } from "../lib/config.js"; // <feature free_shipping/>
import { sum } from "../lib/money.js"; // <feature free_shipping/>
import { proceedsOf } from "./amounts.js"; // <feature free_shipping/>

export function shippingFor(lines) {
  if (sum(lines, proceedsOf) >= settings.free_shipping_from) return 0; // <feature free_shipping/>
  const prices = lines.map((line) => line.listing.shipping);
  return Math.max(...prices);
}
