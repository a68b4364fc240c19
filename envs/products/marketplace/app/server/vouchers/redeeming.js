import * as db from "../lib/db.js";
import { conflict } from "../lib/errors.js";
import { percentOf, split, sum } from "../lib/money.js";
import { proceedsOf } from "../pricing/amounts.js";
import { spentOf, voucherByCode } from "./vouchers.js";

function refused(why) {
  return conflict("voucher_refused", `The voucher ${why}.`);
}

function hasOrdered(buyer) {
  return db.exists(
    `SELECT 1 FROM orders
     WHERE buyer_id = ? AND status NOT IN ('failed', 'expired')`,
    buyer.id,
  );
}

function usableVoucher(code, buyer) {
  const voucher = voucherByCode(code);
  if (!voucher || voucher.ended_at) throw refused("is not valid");
  if (
    db.exists(
      "SELECT 1 FROM voucher_uses WHERE voucher_id = ? AND buyer_id = ?",
      voucher.id,
      buyer.id,
    )
  )
    throw refused("has been used by you");
  if (voucher.first_order_only && hasOrdered(buyer))
    throw refused("is for a first order");
  return voucher;
}

export function applyVoucher(draft, code) {
  const voucher = usableVoucher(code, draft.buyer);
  const covered = draft.lines.filter(
    (line) => !voucher.category || line.category === voucher.category,
  );
  if (covered.length === 0) throw refused("covers nothing in this order");

  const weights = covered.map(proceedsOf);
  const discount = Math.min(
    percentOf(sum(weights), voucher.percent),
    voucher.max_discount ?? Infinity,
  );
  if (spentOf(voucher) + discount > voucher.budget) throw refused("is used up");
  split(discount, weights).forEach((part, index) => {
    covered[index].company_discount += part;
  });
  return { id: voucher.id, discount };
}

export function recordVoucherUse(order, use) {
  db.insert("voucher_uses", {
    order_id: order.id,
    voucher_id: use.id,
    buyer_id: order.buyer_id,
    discount: use.discount,
  });
}

export function releaseVoucherUse(orderId) {
  db.run("DELETE FROM voucher_uses WHERE order_id = ?", orderId);
}
