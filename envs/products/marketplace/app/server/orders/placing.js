import { moveStock } from "../catalog/listings.js";
import { recordCouponUses } from "../coupons/redeeming.js"; // <feature coupons/>
import { settings } from "../lib/config.js";
import * as db from "../lib/db.js";
import { invalid } from "../lib/errors.js";
import { newId } from "../lib/ids.js";
import * as log from "../lib/log.js";
import { now } from "../lib/time.js";
import { countryOf } from "../people/buyers.js";
import { draftOrder } from "../pricing/draft.js";
import { recordCover } from "../protection/cover.js"; // <feature protection/>
import { recordVoucherUse } from "../vouchers/redeeming.js"; // <feature vouchers/>
import { spendCredit } from "../wallet/spending.js"; // <feature wallet/>
import { markPaid } from "./outcomes.js"; // <feature wallet/>
import { orderById } from "./store.js";

function insertParcel(orderId, parcel) {
  const { id } = db.insert("parcels", {
    id: newId("par"),
    order_id: orderId,
    seller_id: parcel.seller.id,
    status: "unpaid",
    shipping: parcel.shipping,
    total: parcel.total,
    parcel_fee: parcel.parcel_fee,
    earnings: parcel.earnings,
    hold_days: parcel.hold_days,
  });
  for (const { listing, ...line } of parcel.lines) {
    db.insert("lines", {
      id: newId("lin"),
      parcel_id: id,
      listing_id: listing.id,
      ...line,
    });
    moveStock(listing.id, -line.quantity);
  }
}

export function orderWithKey(requestKey) {
  const row = db.get("SELECT id FROM orders WHERE request_key = ?", requestKey);
  return row && orderById(row.id);
}

/** Writes the order and takes what it needs. `collect` then asks Stripe for the money. */
export function placeOrder(buyer, wish, paymentMethod, requestKey) {
  return db.transaction(() => {
    const draft = draftOrder(buyer, wish);
    if (draft.card_amount > 0 && !paymentMethod)
      throw invalid("A card is needed.");
    const order = db.insert("orders", {
      id: newId("ord"),
      buyer_id: buyer.id,
      status: "pending",
      flow: "separate",
      channel: draft.channel,
      country: countryOf(buyer),
      service_fee: draft.service_fee,
      total: draft.total,
      card_amount: draft.card_amount,
      currency: draft.currency,
      rate: draft.rate,
      charged: draft.charged,
      return_days: settings.return_days,
      payment_method: paymentMethod,
      request_key: requestKey,
      created_at: now(),
    });
    for (const parcel of draft.parcels) insertParcel(order.id, parcel);
    recordCouponUses(order, draft.coupons); // <feature coupons/>
    if (draft.voucher) recordVoucherUse(order, draft.voucher); // <feature vouchers/>
    if (draft.protection_fee) recordCover(order.id, draft.protection_fee); // <feature protection/>
    // <feature wallet>
    spendCredit(order, draft.credit);
    if (draft.card_amount === 0) markPaid(order.id, null);
    // </feature>
    log.info("order.placed", {
      order: order.id,
      channel: order.channel,
      total: order.total,
    });
    return orderById(order.id);
  });
}
