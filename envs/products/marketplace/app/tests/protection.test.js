import assert from "node:assert/strict";
import { test } from "node:test";
import { refundedOnParcel } from "../server/orders/store.js";
import { approveClaim, makeClaim } from "../server/protection/claims.js";
import { aBuyer, aDeliveredParcel } from "./factory.js";

test("an approved claim refunds the parcel", () => {
  const buyer = aBuyer();
  const parcel = aDeliveredParcel({ buyer, protection: true });
  approveClaim(makeClaim(buyer.id, parcel.id, { reason: "damaged" }).id, {
    funded_by: "company",
  });
  assert.equal(refundedOnParcel(parcel.id), parcel.total);
});
