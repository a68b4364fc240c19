import assert from "node:assert/strict";
import { test } from "node:test";
import { buyLabel } from "../server/labels/labels.js";
import { shipParcel } from "../server/orders/shipping.js";
import { aPaidParcel } from "./factory.js";

test("a parcel ships with its label's number", () => {
  const parcel = aPaidParcel();
  const label = buyLabel(parcel.seller_id, parcel.id, { grams: 300 });
  assert.equal(shipParcel(parcel.id).tracking, label.tracking);
});
