import { settings } from "../lib/config.js";
import * as db from "../lib/db.js";
import { conflict, found, requireStatus } from "../lib/errors.js";
import { newId } from "../lib/ids.js";
import * as input from "../lib/input.js";
import { now } from "../lib/time.js";
import { isActive } from "../people/sellers.js";
import { inTodaysForm } from "./fairground.js";

export const CATEGORIES = Object.keys(settings.commission_percent);

const MAX_PRICE = 1_000_000;

const FIELDS = {
  title: (value) => input.text(value, "title"),
  category: (value) => input.choice(value, "category", CATEGORIES),
  price: (value) => input.whole(value, "price", settings.min_price, MAX_PRICE),
  shipping: (value) => input.whole(value, "shipping", 0, MAX_PRICE),
  stock: (value) => input.whole(value, "stock", 0),
};

export function requireListing(id) {
  return inTodaysForm(found(db.find("listings", id), "listing"));
}

export function listingBySku(sellerId, sku) {
  const row = db.get(
    "SELECT * FROM listings WHERE seller_id = ? AND sku = ?",
    sellerId,
    sku,
  );
  return row && inTodaysForm(row);
}

export function listingsOf(sellerId) {
  return db
    .all(
      "SELECT * FROM listings WHERE seller_id = ? ORDER BY created_at DESC, rowid DESC",
      sellerId,
    )
    .map(inTodaysForm);
}

export function searchListings({ category, seller, q }) {
  const rows = db.all(
    `SELECT l.* FROM listings l
     JOIN sellers s ON s.id = l.seller_id
     WHERE l.status = 'active' AND l.stock > 0
       AND s.transfers_active AND s.suspended_at IS NULL
     ORDER BY l.created_at DESC, l.rowid DESC`,
  );
  return rows
    .map(inTodaysForm)
    .filter((listing) => !category || listing.category === category)
    .filter((listing) => !seller || listing.seller_id === seller)
    .filter(
      (listing) => !q || listing.title.toLowerCase().includes(q.toLowerCase()),
    );
}

export function requireBuyable(listing, quantity) {
  if (listing.status !== "active" || !isActive(listing.seller_id)) {
    throw conflict("unavailable", `${listing.title} is not for sale.`);
  }
  if (listing.stock < quantity)
    throw conflict(
      "out_of_stock",
      `There are ${listing.stock} of ${listing.title} left.`,
    );
}

export function createListing(sellerId, body) {
  const sku = input.text(body.sku, "sku");
  const fields = Object.entries(FIELDS).map(([name, read]) => [
    name,
    read(body[name]),
  ]);
  return db.transaction(() => {
    if (listingBySku(sellerId, sku))
      throw conflict("sku_taken", `You have a listing ${sku} already.`);
    return db.insert("listings", {
      id: newId("lst"),
      seller_id: sellerId,
      sku,
      ...Object.fromEntries(fields),
      created_at: now(),
    });
  });
}

export function changeListing(sellerId, id, body) {
  const fields = Object.entries(FIELDS).map(([name, read]) => [
    name,
    input.optional(body[name], read),
  ]);
  const status = input.optional(body.status, input.choice, "status", [
    "active",
    "paused",
  ]);
  return db.transaction(() => {
    const listing = found(
      db.get(
        "SELECT * FROM listings WHERE id = ? AND seller_id = ?",
        id,
        sellerId,
      ),
      "listing",
    );
    requireStatus(listing, "listing", "active", "paused");
    return inTodaysForm(
      db.update("listings", id, { ...Object.fromEntries(fields), status }),
    );
  });
}

export function moveStock(listingId, units) {
  db.run(
    "UPDATE listings SET stock = stock + ? WHERE id = ?",
    units,
    listingId,
  );
}

export function showListing(listing) {
  return {
    id: listing.id,
    seller: listing.seller_id,
    seller_name: db.find("sellers", listing.seller_id).name,
    sku: listing.sku,
    title: listing.title,
    category: listing.category,
    price: listing.price,
    shipping: listing.shipping,
    stock: listing.stock,
    status: listing.status,
  };
}
