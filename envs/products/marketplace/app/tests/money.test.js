import assert from "node:assert/strict";
import { test } from "node:test";
import { balanceOf } from "../server/earnings/balance.js";
import {
  linesOf,
  refundedOnParcel,
  requireParcel,
} from "../server/orders/store.js";
import { requestPayout } from "../server/payouts/payouts.js";
import { giveGoodwill } from "../server/refunds/goodwill.js";
import { approveReturn, requestReturn } from "../server/refunds/returns.js";
import { aDeliveredParcel, aPaidParcel, release } from "./factory.js";

test("a paid parcel's earnings are pending", () => {
  const parcel = aPaidParcel();
  assert.equal(balanceOf(parcel.seller_id).pending, parcel.earnings);
});

test("a release makes earnings available", () => {
  const parcel = aDeliveredParcel();
  release(parcel);
  assert.equal(balanceOf(parcel.seller_id).available, parcel.earnings);
});

test("a payout empties what is available", () => {
  const parcel = aDeliveredParcel();
  release(parcel);
  assert.equal(requestPayout(parcel.seller_id).amount, parcel.earnings);
  assert.equal(balanceOf(parcel.seller_id).available, 0);
});

test("a faulty parcel is refunded whole", () => {
  const parcel = aDeliveredParcel();
  const items = [{ line: linesOf(parcel.id)[0].id, quantity: 1 }];
  approveReturn(
    requestReturn(parcel.id, { reason: "faulty", items }).id,
    "requested",
  );
  assert.equal(refundedOnParcel(parcel.id), parcel.total);
});

test("a seller's goodwill comes off their earnings", () => {
  const parcel = aDeliveredParcel();
  giveGoodwill(
    parcel.id,
    { id: parcel.seller_id },
    { amount: 300, fundedBy: "seller" },
  );
  assert.equal(requireParcel(parcel.id).earnings, parcel.earnings - 300);
});
