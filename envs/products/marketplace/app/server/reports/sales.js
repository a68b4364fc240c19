import * as db from "../lib/db.js";
import { linesOf, parcelsOf } from "../orders/store.js";

/** The orders that were paid in a period, each with its parcels and lines. */
export function salesIn({ start, end }) {
  const orders = db.all(
    `SELECT o.*, b.name AS buyer_name FROM orders o
     JOIN buyers b ON b.id = o.buyer_id
     WHERE o.status = 'paid' AND o.paid_at >= ? AND o.paid_at < ?
     ORDER BY o.paid_at, o.rowid`,
    start,
    end,
  );
  return orders.map((order) => {
    const parcels = parcelsOf(order.id);
    return {
      ...order,
      parcels,
      lines: parcels.flatMap((parcel) => linesOf(parcel.id)),
    };
  });
}
