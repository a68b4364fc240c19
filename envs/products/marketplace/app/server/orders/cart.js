import { requireListing } from "../catalog/listings.js";
import { settings } from "../lib/config.js";
import * as db from "../lib/db.js";
import * as input from "../lib/input.js";

export function cartItems(buyerId) {
  return db.all(
    `SELECT listing_id AS listing, quantity FROM cart_items
     WHERE buyer_id = ? ORDER BY rowid`,
    buyerId,
  );
}

export function showCart(buyerId) {
  const items = cartItems(buyerId).map((item) => {
    const { title, price } = requireListing(item.listing);
    return { ...item, title, price };
  });
  return { items };
}

export function putInCart(buyerId, listingId, body) {
  const quantity = input.whole(
    body.quantity,
    "quantity",
    0,
    settings.max_quantity,
  );
  const listing = requireListing(listingId);
  if (quantity === 0) {
    db.run(
      "DELETE FROM cart_items WHERE buyer_id = ? AND listing_id = ?",
      buyerId,
      listing.id,
    );
    return;
  }
  db.run(
    `INSERT INTO cart_items (buyer_id, listing_id, quantity) VALUES (?, ?, ?)
     ON CONFLICT DO UPDATE SET quantity = excluded.quantity`,
    buyerId,
    listing.id,
    quantity,
  );
}

export function removeOrdered(order) {
  db.run(
    `DELETE FROM cart_items
     WHERE buyer_id = ? AND listing_id IN (
       SELECT l.listing_id FROM lines l
       JOIN parcels p ON p.id = l.parcel_id
       WHERE p.order_id = ?
     )`,
    order.buyer_id,
    order.id,
  );
}
