import { isDisputed } from "../disputes/disputes.js";
import { sum } from "../lib/money.js";
import {
  commissionOf,
  discountOf,
  goodsOf,
  netOf,
} from "../pricing/amounts.js";
import { protectionFeeOf } from "../protection/cover.js"; // <feature protection/>
import { refundsOf, showRefund } from "../refunds/refunds.js";
import {
  isReleased,
  linesOf,
  parcelsOf,
  refundedOnOrder,
  refundedOnParcel,
} from "./store.js";

function lineAmounts(line) {
  return {
    title: line.title,
    unit_price: line.unit_price,
    quantity: line.quantity,
    goods: goodsOf(line),
    discount: discountOf(line),
    net: netOf(line),
    tax: line.tax,
  };
}

function orderAmounts(order, parcels) {
  const lines = parcels.flatMap((parcel) => parcel.lines);
  return {
    goods: sum(lines, (line) => line.goods),
    discount: sum(lines, (line) => line.discount),
    shipping: sum(parcels, (parcel) => parcel.shipping),
    tax: sum(lines, (line) => line.tax),
    service_fee: order.service_fee,
    total: order.total,
    credit: order.total - order.card_amount, // <feature wallet/>
    card_amount: order.card_amount,
    currency: order.currency,
    rate: order.rate,
    charged: order.charged,
    parcels,
  };
}

function showLine(line) {
  return {
    id: line.id,
    listing: line.listing_id,
    returned: line.returned,
    ...lineAmounts(line),
  };
}

export function parcelForBuyer(parcel) {
  return {
    id: parcel.id,
    order: parcel.order_id,
    seller: parcel.seller_id,
    status: parcel.status,
    shipping: parcel.shipping,
    total: parcel.total,
    refunded: refundedOnParcel(parcel.id),
    tracking: parcel.tracking,
    shipped_at: parcel.shipped_at,
    delivered_at: parcel.delivered_at,
    lines: linesOf(parcel.id).map(showLine),
  };
}

export function parcelForSeller(parcel) {
  return {
    ...parcelForBuyer(parcel),
    lines: linesOf(parcel.id).map((line) => ({
      ...showLine(line),
      commission: commissionOf(line),
    })),
    parcel_fee: parcel.parcel_fee,
    earnings: parcel.earnings,
    release_at: parcel.release_at,
    released: isReleased(parcel),
  };
}

function showOrder(order, showParcel) {
  return {
    id: order.id,
    buyer: order.buyer_id,
    status: order.status,
    created_at: order.created_at,
    paid_at: order.paid_at,
    ...orderAmounts(order, parcelsOf(order.id).map(showParcel)),
    protection_fee: protectionFeeOf(order.id), // <feature protection/>
    refunded: refundedOnOrder(order.id),
    disputed: isDisputed(order.id),
    payment_intent: order.stripe_payment_intent_id,
    client_secret:
      order.status === "requires_action" ? order.client_secret : null,
    refunds: refundsOf(order.id).map(showRefund),
  };
}

export function orderForBuyer(order) {
  return showOrder(order, parcelForBuyer);
}

export function orderForStaff(order) {
  return showOrder(order, parcelForSeller);
}

export function showQuote(draft) {
  const parcels = draft.parcels.map((parcel) => ({
    seller: parcel.seller.id,
    shipping: parcel.shipping,
    total: parcel.total,
    lines: parcel.lines.map((line) => ({
      listing: line.listing.id,
      ...lineAmounts(line),
    })),
  }));
  const quote = orderAmounts(draft, parcels);
  quote.protection_fee = draft.protection_fee; // <feature protection/>
  return quote;
}
