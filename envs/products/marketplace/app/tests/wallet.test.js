import assert from "node:assert/strict";
import { test } from "node:test";
import { creditOf, grantCredit } from "../server/wallet/grants.js";
import { aBuyer, anOrder } from "./factory.js";

test("credit pays a part of an order", () => {
  const buyer = aBuyer();
  grantCredit(buyer.id, { amount: 1000, source: "staff", note: "Sorry" });
  const order = anOrder({ buyer, use_credit: true });
  assert.equal(order.card_amount, order.total - 1000);
  assert.equal(creditOf(buyer.id), 0);
});
