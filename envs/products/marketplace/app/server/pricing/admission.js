import { requireBuyable } from "../catalog/listings.js";
import { settings } from "../lib/config.js"; // <feature purchase_limit/>
import * as db from "../lib/db.js"; // <feature purchase_limit/>
import { conflict } from "../lib/errors.js"; // <feature purchase_limit/>
import { DAY, now } from "../lib/time.js"; // <feature purchase_limit/>

// <feature purchase_limit>
function orderedToday(buyerId) {
  return db.number(
    `SELECT sum(total) FROM orders
     WHERE buyer_id = ? AND created_at > ?
       AND status IN ('paid', 'pending', 'requires_action')`,
    buyerId,
    now() - DAY,
  );
}
// </feature>

/** Refuses a priced draft that may not be ordered. */
export function admit(draft) {
  for (const line of draft.lines) requireBuyable(line.listing, line.quantity);
  // <feature purchase_limit>
  if (
    draft.channel !== "staff" &&
    orderedToday(draft.buyer.id) + draft.total > settings.daily_purchase_limit
  ) {
    throw conflict(
      "limit_reached",
      "That is more than can be ordered in a day.",
    );
  }
  // </feature>
}
