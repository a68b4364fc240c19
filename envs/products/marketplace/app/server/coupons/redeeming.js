import * as db from "../lib/db.js";
import { conflict } from "../lib/errors.js";
import { percentOf, split, sum } from "../lib/money.js";
import { now } from "../lib/time.js";
import { goodsOf } from "../pricing/amounts.js";
import { couponByCode, usesOf } from "./coupons.js";

function refused(code, why) {
  return conflict("coupon_refused", `The coupon ${code} ${why}.`);
}

function obstacle(coupon, buyer, goods) {
  if (coupon.ended_at) return "has ended";
  if (coupon.expires_at && now() >= coupon.expires_at) return "has expired";
  if (goods < (coupon.min_goods ?? 0)) return "is for a larger parcel";
  if (coupon.max_uses && usesOf(coupon) >= coupon.max_uses) return "is used up";
  if (
    db.exists(
      "SELECT 1 FROM coupon_uses WHERE coupon_id = ? AND buyer_id = ?",
      coupon.id,
      buyer.id,
    )
  )
    return "has been used by you";
  return undefined;
}

export function discountFrom(coupon, goods) {
  if (coupon.percent !== null) return percentOf(goods, coupon.percent);
  return Math.min(coupon.amount, Math.floor(goods / 2));
}

export function applyCoupons(draft, codes) {
  const applied = [];
  for (const code of codes) {
    const coupon = couponByCode(code);
    const parcel = draft.parcels.find(
      (each) => each.seller.id === coupon?.seller_id,
    );
    if (!parcel) throw refused(code, "is not for anything in this order");
    if (applied.some((other) => other.seller_id === coupon.seller_id))
      throw refused(code, "is the second of its seller");

    const goods = parcel.lines.map(goodsOf);
    const why = obstacle(coupon, draft.buyer, sum(goods));
    if (why) throw refused(code, why);
    split(discountFrom(coupon, sum(goods)), goods).forEach((part, index) => {
      parcel.lines[index].seller_discount += part;
    });
    applied.push(coupon);
  }
  return applied;
}

export function recordCouponUses(order, coupons) {
  for (const coupon of coupons) {
    db.insert("coupon_uses", {
      coupon_id: coupon.id,
      buyer_id: order.buyer_id,
      order_id: order.id,
    });
  }
}

export function releaseCouponUses(orderId) {
  db.run("DELETE FROM coupon_uses WHERE order_id = ?", orderId);
}
