import { readCodes } from "../coupons/coupons.js"; // <feature coupons/>
import { settings } from "../lib/config.js";
import * as input from "../lib/input.js";
import { readCurrency } from "../pricing/rates.js";
import { cartItems } from "./cart.js";

const MOST_ITEMS = 50;

export function readQuantity(value) {
  return input.whole(value, "quantity", 1, settings.max_quantity);
}

function readItems(value) {
  const quantities = new Map();
  for (const item of input.list(value, "items", 1, MOST_ITEMS)) {
    const listing = input.text(item?.listing, "listing");
    quantities.set(
      listing,
      (quantities.get(listing) ?? 0) + readQuantity(item.quantity),
    );
  }
  return [...quantities].map(([listing, quantity]) => ({
    listing,
    quantity: readQuantity(quantity),
  }));
}

export function buyersWish(buyer, body) {
  const fromCart = body.items === undefined || body.items === null;
  return {
    channel: fromCart ? "cart" : "web",
    items: readItems(fromCart ? cartItems(buyer.id) : body.items),
    currency: readCurrency(body.currency),
    coupons: input.optional(body.coupons, readCodes), // <feature coupons/>
    voucher: input.optional(body.voucher, input.text, "voucher"), // <feature vouchers/>
    useCredit: input.optional(body.use_credit, input.flag, "use_credit"), // <feature wallet/>
    protection: input.optional(body.protection, input.flag, "protection"), // <feature protection/>
  };
}

export function telephoneWish(buyer, body) {
  input.list(body.items, "items", 1, MOST_ITEMS);
  return { ...buyersWish(buyer, body), channel: "staff" };
}
