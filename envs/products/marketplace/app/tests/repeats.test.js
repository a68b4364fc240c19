import assert from "node:assert/strict";
import { test } from "node:test";
import { skipRepeat, startRepeat } from "../server/repeats/repeats.js";
import { aBuyer, aCard, aListing } from "./factory.js";

test("skipping moves a repeat on by a month", () => {
  const buyer = aBuyer();
  const repeat = startRepeat(buyer, {
    listing: aListing().id,
    quantity: 1,
    card: aCard(buyer).id,
    first_at: Date.UTC(2099, 2, 10) / 1000,
  });
  assert.equal(
    skipRepeat(buyer, repeat.id).next_at,
    Date.UTC(2099, 3, 10) / 1000,
  );
});
