import assert from "node:assert/strict";
import { test } from "node:test";
import { counterOffer, makeOffer } from "../server/offers/offers.js";
import { aBuyer, aCard, aListing } from "./factory.js";

test("a seller counters an offer", () => {
  const buyer = aBuyer();
  const offer = makeOffer(buyer, {
    listing: aListing().id,
    quantity: 1,
    unit_price: 3200,
    card: aCard(buyer).id,
  });
  const countered = counterOffer({ seller_id: offer.seller_id }, offer.id, {
    unit_price: 3600,
  });
  assert.deepEqual(
    [countered.status, countered.unit_price],
    ["countered", 3600],
  );
});
