import { requireListing } from "../catalog/listings.js";
import { applyCoupons } from "../coupons/redeeming.js"; // <feature coupons/>
import * as db from "../lib/db.js";
import { sum } from "../lib/money.js";
import { protectionFeeFor } from "../protection/cover.js"; // <feature protection/>
import { applyRepeatDiscount } from "../repeats/ordering.js"; // <feature repeat_orders/>
import { applyVoucher } from "../vouchers/redeeming.js"; // <feature vouchers/>
import { creditToUse } from "../wallet/spending.js"; // <feature wallet/>
import { admit } from "./admission.js";
import { netOf, proceedsOf } from "./amounts.js";
import { serviceFeeFor, taxFor } from "./buyer-charges.js";
import { commissionFor, parcelFeeFor } from "./commission.js";
import { holdDaysFor } from "./holds.js";
import { convert, rateFor } from "./rates.js";
import { shippingFor } from "./shipping.js";

function draftLine(item) {
  const listing = requireListing(item.listing);
  const line = {
    listing,
    title: listing.title,
    category: listing.category,
    unit_price: listing.price,
    quantity: item.quantity,
    seller_discount: 0,
    company_discount: 0,
  };
  // <feature offers>
  if (item.agreedPrice)
    line.unit_price = Math.min(item.agreedPrice, listing.price);
  // </feature>
  return line;
}

function intoParcels(lines) {
  const parcels = new Map();
  for (const line of lines) {
    const sellerId = line.listing.seller_id;
    if (!parcels.has(sellerId))
      parcels.set(sellerId, {
        seller: db.find("sellers", sellerId),
        lines: [],
      });
    parcels.get(sellerId).lines.push(line);
  }
  return [...parcels.values()];
}

function priceParcel(buyer, parcel) {
  const { seller, lines } = parcel;
  for (const line of lines) {
    line.tax = taxFor(buyer, line);
    line.commission = commissionFor(seller, line);
  }
  parcel.shipping = shippingFor(lines);
  parcel.parcel_fee = parcelFeeFor(seller);
  parcel.hold_days = holdDaysFor(seller);
  parcel.total = sum(lines, (line) => netOf(line) + line.tax) + parcel.shipping;
  parcel.earnings =
    sum(lines, (line) => proceedsOf(line) - line.commission) +
    parcel.shipping -
    parcel.parcel_fee;
}

/** The order that `wish` would make now. It writes nothing. */
export function draftOrder(buyer, wish) {
  const parcels = intoParcels(wish.items.map(draftLine));
  const lines = parcels.flatMap((parcel) => parcel.lines);
  const draft = {
    buyer,
    channel: wish.channel,
    currency: wish.currency,
    parcels,
    lines,
  };

  draft.coupons = applyCoupons(draft, wish.coupons ?? []); // <feature coupons/>
  if (wish.voucher) draft.voucher = applyVoucher(draft, wish.voucher); // <feature vouchers/>
  if (wish.channel === "repeat") applyRepeatDiscount(draft); // <feature repeat_orders/>
  for (const parcel of parcels) priceParcel(buyer, parcel);

  const net = sum(lines, netOf);
  draft.service_fee = serviceFeeFor(buyer, wish.channel, net);
  draft.total = sum(parcels, (parcel) => parcel.total) + draft.service_fee;
  // <feature protection>
  draft.protection_fee = wish.protection ? protectionFeeFor(net) : 0;
  draft.total += draft.protection_fee;
  // </feature>

  draft.card_amount = draft.total;
  // <feature wallet>
  draft.credit = wish.useCredit ? creditToUse(buyer.id, draft.total) : 0;
  draft.card_amount -= draft.credit;
  // </feature>
  draft.rate = rateFor(wish.currency);
  draft.charged = convert(draft.card_amount, wish.currency, draft.rate);

  admit(draft);
  return draft;
}
