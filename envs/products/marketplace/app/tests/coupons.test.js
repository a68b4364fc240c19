import assert from "node:assert/strict";
import { test } from "node:test";
import { createCoupon } from "../server/coupons/coupons.js";
import { orderForBuyer } from "../server/orders/views.js";
import { aListing, anOrder } from "./factory.js";

test("a coupon takes its percentage off", () => {
  const listing = aListing();
  createCoupon(listing.seller_id, { code: "SPRING", percent: 10 });
  assert.equal(
    orderForBuyer(anOrder({ listings: [listing], coupons: ["SPRING"] }))
      .discount,
    400,
  );
});
