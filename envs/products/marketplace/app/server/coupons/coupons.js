import * as db from "../lib/db.js";
import { conflict, found, invalid } from "../lib/errors.js";
import { newId } from "../lib/ids.js";
import * as input from "../lib/input.js";
import { now } from "../lib/time.js";

function readCode(value) {
  return input.text(value, "code").toUpperCase();
}

export function readCodes(value) {
  return input.list(value, "coupons", 0, 50).map(readCode);
}

export function couponByCode(code) {
  return db.get("SELECT * FROM coupons WHERE code = ?", code);
}

export function usesOf(coupon) {
  return db.number(
    "SELECT count(*) FROM coupon_uses WHERE coupon_id = ?",
    coupon.id,
  );
}

function readTerms(body) {
  const terms = {
    code: readCode(body.code),
    percent: input.optional(body.percent, input.percent, "percent", 1, 50),
    amount: input.optional(body.amount, input.whole, "amount"),
    min_goods: input.optional(body.min_goods, input.whole, "min_goods"),
    max_uses: input.optional(body.max_uses, input.whole, "max_uses"),
    expires_at: input.optional(body.expires_at, input.time, "expires_at"),
  };
  if (!/^[A-Z0-9]{3,20}$/.test(terms.code))
    throw invalid("code must be 3 to 20 letters and digits.");
  if ((terms.percent === undefined) === (terms.amount === undefined))
    throw invalid("Give either percent or amount.");
  return terms;
}

export function createCoupon(sellerId, body) {
  const terms = readTerms(body);
  return db.transaction(() => {
    if (couponByCode(terms.code))
      throw conflict("code_taken", `${terms.code} is taken.`);
    return db.insert("coupons", {
      id: newId("cpn"),
      seller_id: sellerId,
      ...terms,
      created_at: now(),
    });
  });
}

export function endCoupon(sellerId, id) {
  return db.transaction(() => {
    const coupon = found(
      db.get(
        "SELECT * FROM coupons WHERE id = ? AND seller_id = ?",
        id,
        sellerId,
      ),
      "coupon",
    );
    if (coupon.ended_at) throw conflict("wrong_state", "The coupon has ended.");
    return db.update("coupons", coupon.id, { ended_at: now() });
  });
}

export function showCoupon(coupon) {
  return {
    id: coupon.id,
    code: coupon.code,
    percent: coupon.percent,
    amount: coupon.amount,
    min_goods: coupon.min_goods,
    max_uses: coupon.max_uses,
    expires_at: coupon.expires_at,
    active: coupon.ended_at === null,
    uses: usesOf(coupon),
  };
}
