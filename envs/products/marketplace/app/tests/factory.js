import { createListing } from "../server/catalog/listings.js";
import { releaseParcels } from "../server/earnings/releases.js";
import { env } from "../server/lib/config.js";
import * as db from "../server/lib/db.js";
import { newId } from "../server/lib/ids.js";
import { migrate } from "../server/lib/migrations.js";
import { now } from "../server/lib/time.js";
import { markPaid } from "../server/orders/outcomes.js";
import { placeOrder } from "../server/orders/placing.js";
import { deliverParcel, shipParcel } from "../server/orders/shipping.js";
import { orderById, parcelsOf } from "../server/orders/store.js";
import { buyersWish } from "../server/orders/wishes.js";
import { signUpBuyer } from "../server/people/buyers.js";
import { signUpSeller } from "../server/people/sellers.js";

if (env.databasePath !== ":memory:")
  throw new Error("Run the tests with bin/test.");
migrate();

export function aBuyer(country = "NZ") {
  return signUpBuyer({
    email: `${newId("b")}@example.com`,
    name: "Test Buyer",
    country,
  }).buyer;
}

export function aCard(buyer) {
  return db.insert("cards", {
    id: newId("pm"),
    buyer_id: buyer.id,
    brand: "visa",
    last4: "4242",
    created_at: now(),
  });
}

export function aSeller() {
  const { seller } = signUpSeller({
    email: `${newId("s")}@example.com`,
    name: "Test Shop",
  });
  return db.update("sellers", seller.id, {
    stripe_account_id: newId("acct"),
    transfers_active: true,
    payouts_enabled: true,
    activated_at: now(),
  });
}

export function aListing(seller = aSeller(), changes = {}) {
  return createListing(seller.id, {
    sku: newId("sku"),
    title: "Mug",
    category: "home",
    price: 4000,
    shipping: 500,
    stock: 10,
    ...changes,
  });
}

export function anOrder({
  buyer = aBuyer(),
  listings = [aListing()],
  quantity = 1,
  ...extras
} = {}) {
  const items = listings.map((listing) => ({ listing: listing.id, quantity }));
  return placeOrder(buyer, buyersWish(buyer, { items, ...extras }), "pm_test");
}

export function aPaidOrder(options) {
  const { id } = anOrder(options);
  markPaid(id, newId("ch"));
  return orderById(id);
}

export function aPaidParcel(options) {
  return parcelsOf(aPaidOrder(options).id)[0];
}

export function aDeliveredParcel(options) {
  return deliverParcel(shipParcel(aPaidParcel(options).id, "TRACK1").id, now());
}

export function release(parcel) {
  db.update("parcels", parcel.id, { release_at: now() - 60 });
  releaseParcels();
}
