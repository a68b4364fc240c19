import { CATEGORIES } from "../catalog/listings.js";
import * as db from "../lib/db.js";
import { conflict, found, invalid } from "../lib/errors.js";
import { newId } from "../lib/ids.js";
import * as input from "../lib/input.js";
import { now } from "../lib/time.js";

export function voucherByCode(code) {
  return db.get("SELECT * FROM vouchers WHERE code = ?", code.toUpperCase());
}

export function spentOf(voucher) {
  return db.number(
    "SELECT sum(discount) FROM voucher_uses WHERE voucher_id = ?",
    voucher.id,
  );
}

export function createVoucher(body) {
  const code = input.text(body.code, "code").toUpperCase();
  if (!/^[A-Z0-9]{3,20}$/.test(code))
    throw invalid("code must be 3 to 20 letters and digits.");
  const voucher = {
    id: newId("vou"),
    code,
    percent: input.percent(body.percent, "percent", 1, 50),
    budget: input.whole(body.budget, "budget"),
    max_discount: input.optional(
      body.max_discount,
      input.whole,
      "max_discount",
    ),
    category: input.optional(
      body.category,
      input.choice,
      "category",
      CATEGORIES,
    ),
    first_order_only: input.flag(
      body.first_order_only ?? false,
      "first_order_only",
    ),
    created_at: now(),
  };
  return db.transaction(() => {
    if (voucherByCode(code)) throw conflict("code_taken", `${code} is taken.`);
    return db.insert("vouchers", voucher);
  });
}

export function endVoucher(id) {
  return db.transaction(() => {
    const voucher = found(db.find("vouchers", id), "voucher");
    if (voucher.ended_at)
      throw conflict("wrong_state", "The voucher has ended.");
    return db.update("vouchers", voucher.id, { ended_at: now() });
  });
}

export function showVoucher(voucher) {
  return {
    id: voucher.id,
    code: voucher.code,
    percent: voucher.percent,
    budget: voucher.budget,
    max_discount: voucher.max_discount,
    category: voucher.category,
    first_order_only: Boolean(voucher.first_order_only),
    active: voucher.ended_at === null,
    spent: spentOf(voucher),
  };
}
