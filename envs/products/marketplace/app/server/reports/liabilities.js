import { balanceOf } from "../earnings/balance.js";
import * as db from "../lib/db.js";
import { tipRefundsOwed } from "../tips/figures.js"; // <feature tips/>
import { creditOutstanding } from "../wallet/grants.js"; // <feature wallet/>

export function liabilities() {
  const owed = {
    sellers: 0,
    seller_debt: 0,
    buyers: db.number(
      "SELECT sum(card_amount) FROM refunds WHERE status IN ('queued', 'failed')",
    ),
  };
  for (const seller of db.all("SELECT id FROM sellers")) {
    const balance = balanceOf(seller.id);
    owed.sellers += balance.pending;
    owed.sellers += balance.reserved; // <feature reserves/>
    owed.seller_debt += balance.debt;
    owed.seller_debt += balance.advance; // <feature advances/>
  }
  owed.buyers += creditOutstanding(); // <feature wallet/>
  owed.buyers += tipRefundsOwed(); // <feature tips/>
  return owed;
}
