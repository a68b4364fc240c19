import assert from "node:assert/strict";
import { test } from "node:test";
import { debtOf } from "../server/earnings/books.js";
import { settings } from "../server/lib/config.js";
import { joinPlan } from "../server/plans/plans.js";
import { aSeller } from "./factory.js";

test("joining the plan costs a month's fee", () => {
  const seller = aSeller();
  joinPlan(seller.id);
  assert.equal(debtOf(seller.id), settings.plan_fee);
});
