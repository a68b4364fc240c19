import { requireUndisputed } from "../disputes/disputes.js";
import { giveBack } from "../earnings/give-backs.js";
import { settings } from "../lib/config.js";
import * as db from "../lib/db.js";
import { conflict, forbidden, requireStatus } from "../lib/errors.js";
import * as input from "../lib/input.js";
import { formatMoney } from "../lib/money.js";
import {
  leftOfOrder,
  leftOfParcel,
  orderById,
  requireParcel,
} from "../orders/store.js";
import { issueRefund } from "./refunds.js";

function givenBySupport(orderId) {
  return db.number(
    `SELECT sum(r.amount) FROM refunds r
     JOIN staff_members m ON m.id = r.given_by
     WHERE r.order_id = ? AND r.kind = 'goodwill' AND m.role = 'support'`,
    orderId,
  );
}

function mostFor(order, parcel, fundedBy) {
  const left = Math.min(leftOfOrder(order), leftOfParcel(parcel));
  return fundedBy === "seller" ? Math.min(left, parcel.earnings) : left;
}

/** `giver` is a seller or a member of staff. */
export function giveGoodwill(parcelId, giver, { amount, fundedBy, key }) {
  const requestKey = key && `${giver.id}:${parcelId}:${key}`;
  return db.transaction(() => {
    const earlier = db.get(
      "SELECT * FROM refunds WHERE request_key = ?",
      requestKey,
    );
    if (earlier) return earlier;

    input.whole(amount, "amount");
    input.choice(fundedBy, "funded_by", ["seller", "company"]);
    const parcel = requireParcel(parcelId);
    const order = orderById(parcel.order_id);
    requireStatus(parcel, "parcel", "shipped", "delivered");
    requireUndisputed(order.id);
    if (
      giver.role === "support" &&
      givenBySupport(order.id) + amount > settings.support_refund_limit
    ) {
      throw forbidden(
        `Support can refund ${formatMoney(settings.support_refund_limit)} of an order.`,
      );
    }
    const most = mostFor(order, parcel, fundedBy);
    if (amount > most)
      throw conflict(
        "too_much",
        `At most ${formatMoney(Math.max(most, 0))} can be refunded.`,
      );

    if (fundedBy === "seller") giveBack(parcel.id, amount);
    return issueRefund(order, {
      parcelId: parcel.id,
      kind: "goodwill",
      amount,
      fundedBy,
      givenBy: giver.id,
      requestKey,
    });
  });
}
