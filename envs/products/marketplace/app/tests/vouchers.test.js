import assert from "node:assert/strict";
import { test } from "node:test";
import { createVoucher, spentOf } from "../server/vouchers/vouchers.js";
import { anOrder } from "./factory.js";

test("a voucher's discount is spent from its budget", () => {
  const voucher = createVoucher({
    code: "WELCOME",
    percent: 20,
    budget: 10000,
  });
  anOrder({ voucher: "WELCOME" });
  assert.equal(spentOf(voucher), 800);
});
