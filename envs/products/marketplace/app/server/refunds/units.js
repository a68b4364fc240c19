import { moveStock } from "../catalog/listings.js";
import { giveBack } from "../earnings/give-backs.js";
import { settings } from "../lib/config.js";
import * as db from "../lib/db.js";
import { percentOf, scaleDown, sum } from "../lib/money.js";
import {
  leftOfOrder,
  leftOfParcel,
  orderById,
  requireParcel,
} from "../orders/store.js";
import { commissionOf, netOf, proceedsOf } from "../pricing/amounts.js";
import { recordCorrection } from "../reports/corrections.js";
import { issueRefund } from "./refunds.js";

export function shareOf(amount, line, units) {
  return (
    scaleDown(amount, line.returned + units, line.quantity) -
    scaleDown(amount, line.returned, line.quantity)
  );
}

function sharesOf(items) {
  const total = (amountOf) =>
    sum(items, ({ line, quantity }) => shareOf(amountOf(line), line, quantity));
  return {
    net: total(netOf),
    tax: total((line) => line.tax),
    proceeds: total(proceedsOf),
    commission: total(commissionOf),
  };
}

function takeUnitsBack(items, reason) {
  for (const { line, quantity } of items) {
    db.update("lines", line.id, { returned: line.returned + quantity });
    if (reason === "changed_mind") moveStock(line.listing_id, quantity);
  }
}

function shippingDue(parcel, reason) {
  if (reason !== "faulty" || parcel.shipping_refunded) return 0;
  db.update("parcels", parcel.id, { shipping_refunded: true });
  return parcel.shipping;
}

/** `wanted` is a list of `line_id` and `quantity`. Returns the refund, if there is one. */
export function refundUnits(parcelId, wanted, details) {
  const parcel = requireParcel(parcelId);
  const order = orderById(parcel.order_id);
  const items = wanted.map((item) => ({
    line: db.find("lines", item.line_id),
    quantity: item.quantity,
  }));
  const shares = sharesOf(items);
  takeUnitsBack(items, details.reason);

  const shipping = shippingDue(parcel, details.reason);
  const restocking =
    details.reason === "changed_mind"
      ? percentOf(shares.net, settings.restocking_percent)
      : 0;
  const due = shares.net + shares.tax + shipping - restocking;
  const amount = Math.min(due, leftOfParcel(parcel), leftOfOrder(order));

  recordCorrection(order.id, { tax: shares.tax });
  if (details.fundedBy === "seller") {
    const commissionBack = shares.commission;
    const sellersPart =
      shares.proceeds - commissionBack + shipping - restocking;
    giveBack(parcel.id, Math.max(sellersPart - (due - amount), 0));
    recordCorrection(order.id, { commission: commissionBack });
  }
  return issueRefund(order, { ...details, parcelId: parcel.id, amount });
}
