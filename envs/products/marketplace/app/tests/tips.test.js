import assert from "node:assert/strict";
import { test } from "node:test";
import { startTip } from "../server/tips/tips.js";
import { aBuyer, aDeliveredParcel } from "./factory.js";

test("a tip waits for its payment", () => {
  const buyer = aBuyer();
  const tip = startTip(buyer, aDeliveredParcel({ buyer }).id, {
    amount: 300,
    payment_method: "pm_test",
  });
  assert.deepEqual([tip.status, tip.charged], ["pending", 300]);
});
