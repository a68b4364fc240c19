import { outstandingOf } from "../advances/advances.js"; // <feature advances/>
import * as db from "../lib/db.js";
import { reservedOf } from "../reserves/reserves.js"; // <feature reserves/>
import { debtOf } from "./books.js";

function pendingOf(sellerId) {
  return db.number(
    `SELECT sum(p.earnings) FROM parcels p
     JOIN orders o ON o.id = p.order_id
     WHERE p.seller_id = ? AND o.status = 'paid'
       AND p.released_at IS NULL AND o.flow != 'destination'`,
    sellerId,
  );
}

function paidOutOf(sellerId) {
  return db.number(
    "SELECT sum(amount) FROM payouts WHERE seller_id = ? AND status != 'failed'",
    sellerId,
  );
}

export function availableOf(sellerId) {
  const transferred = db.number(
    "SELECT sum(amount) FROM transfers WHERE seller_id = ?",
    sellerId,
  );
  const reversed = db.number(
    `SELECT sum(r.amount) FROM reversals r
     JOIN transfers t ON t.id = r.transfer_id
     WHERE t.seller_id = ?`,
    sellerId,
  );
  return transferred - reversed - paidOutOf(sellerId);
}

export function balanceOf(sellerId) {
  const balance = {
    pending: pendingOf(sellerId),
    available: availableOf(sellerId),
    debt: debtOf(sellerId),
    paid_out: paidOutOf(sellerId),
    advance: outstandingOf(sellerId), // <feature advances/>
    reserved: reservedOf(sellerId), // <feature reserves/>
  };
  balance.total = balance.pending + balance.available - balance.debt;
  balance.total += balance.reserved; // <feature reserves/>
  return balance;
}
