import assert from "node:assert/strict";
import { test } from "node:test";
import { takeAdvance } from "../server/advances/advances.js";
import { availableOf } from "../server/earnings/balance.js";
import { aDeliveredParcel } from "./factory.js";

test("an advance is available at once", () => {
  const parcel = aDeliveredParcel();
  takeAdvance(parcel.seller_id, { amount: 1000 });
  assert.equal(availableOf(parcel.seller_id), 1000);
});
