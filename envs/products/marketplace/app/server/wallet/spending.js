import { settings } from "../lib/config.js";
import * as db from "../lib/db.js";
import { creditOf, spendableGrants } from "./grants.js";

export function creditToUse(buyerId, total) {
  const balance = creditOf(buyerId);
  if (balance >= total) return total;
  return Math.min(balance, Math.max(total - settings.min_card_amount, 0));
}

export function spendCredit(order, amount) {
  let needed = amount;
  for (const grant of spendableGrants(order.buyer_id)) {
    const part = Math.min(grant.remaining, needed);
    if (part === 0) break;
    db.update("credit_grants", grant.id, { remaining: grant.remaining - part });
    db.insert("credit_spends", {
      order_id: order.id,
      grant_id: grant.id,
      amount: part,
    });
    needed -= part;
  }
  if (needed > 0)
    throw new Error(`A grant expired while ${order.id} was being placed`);
}

export function restoreCredit(orderId) {
  for (const spend of db.all(
    "SELECT * FROM credit_spends WHERE order_id = ?",
    orderId,
  )) {
    db.run(
      "UPDATE credit_grants SET remaining = remaining + ? WHERE id = ?",
      spend.amount,
      spend.grant_id,
    );
  }
  db.run("DELETE FROM credit_spends WHERE order_id = ?", orderId);
}
