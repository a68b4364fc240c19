import { settings } from "../lib/config.js";
import { percentOf } from "../lib/money.js";

export function goodsOf(line) {
  return line.unit_price * line.quantity;
}

export function discountOf(line) {
  return line.seller_discount + line.company_discount;
}

export function netOf(line) {
  return goodsOf(line) - discountOf(line);
}

export function proceedsOf(line) {
  return goodsOf(line) - line.seller_discount;
}

export function commissionOf(line) {
  return (
    line.commission ??
    percentOf(proceedsOf(line), settings.old_commission_percent)
  );
}
