import assert from "node:assert/strict";
import { test } from "node:test";
import { importListings } from "../server/catalog/importing.js";
import { requireListing } from "../server/catalog/listings.js";
import { settings } from "../server/lib/config.js";
import { cancelParcel } from "../server/orders/cancelling.js";
import { parcelsOf, refundedOnOrder } from "../server/orders/store.js";
import { orderForBuyer } from "../server/orders/views.js";
import { signUpBuyer } from "../server/people/buyers.js";
import { savedCard } from "../server/people/cards.js";
import {
  aBuyer,
  aCard,
  aListing,
  anOrder,
  aPaidOrder,
  aSeller,
} from "./factory.js";

test("two buyers cannot share an address", () => {
  const { email } = aBuyer();
  assert.throws(() => signUpBuyer({ email, name: "Other", country: "US" }), {
    code: "email_taken",
  });
});

test("a buyer's saved card is found", () => {
  const buyer = aBuyer();
  assert.equal(savedCard(buyer, aCard(buyer).id).last4, "4242");
});

test("listings are imported", () => {
  const file =
    "sku,title,category,price,shipping,stock\nA1,Bowl,home,20.00,4.00,3\n";
  assert.deepEqual(importListings(aSeller().id, file), {
    created: 1,
    updated: 0,
  });
});

test("an order has a parcel for each seller", () => {
  assert.equal(
    parcelsOf(anOrder({ listings: [aListing(), aListing()] }).id).length,
    2,
  );
});

test("an order's total is the sum of its parts", () => {
  const order = orderForBuyer(anOrder({ buyer: aBuyer("JP") }));
  assert.equal(order.tax, 40 * settings.tax_percent.JP);
  assert.equal(order.total, 4000 + 500 + order.tax + order.service_fee);
});

test("ordering takes stock", () => {
  const listing = aListing();
  anOrder({ listings: [listing], quantity: 3 });
  assert.equal(requireListing(listing.id).stock, 7);
});

test("more than the stock is refused", () => {
  assert.throws(() => anOrder({ quantity: 11 }), { code: "out_of_stock" });
});

test("a cancelled parcel is refunded", () => {
  const order = aPaidOrder({ listings: [aListing(), aListing()] });
  const parcel = cancelParcel(parcelsOf(order.id)[0].id, "buyer");
  assert.equal(parcel.status, "cancelled");
  assert.ok(refundedOnOrder(order.id) >= parcel.total);
});
