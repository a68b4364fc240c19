import assert from "node:assert/strict";
import { test } from "node:test";
import { percentOf } from "../server/lib/money.js";
import { setReservePercent } from "../server/reserves/percentages.js";
import { reservedOf } from "../server/reserves/reserves.js";
import { aDeliveredParcel, release } from "./factory.js";

test("a release keeps back the seller's percentage", () => {
  const parcel = aDeliveredParcel();
  setReservePercent(parcel.seller_id, 20);
  release(parcel);
  assert.equal(reservedOf(parcel.seller_id), percentOf(parcel.earnings, 20));
});
