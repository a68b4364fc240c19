import { requireBuyable, requireListing } from "../catalog/listings.js";
import * as db from "../lib/db.js";
import { found, invalid, requireStatus } from "../lib/errors.js";
import { newId } from "../lib/ids.js";
import * as input from "../lib/input.js";
import { addMonths, now } from "../lib/time.js";
import { readQuantity } from "../orders/wishes.js";
import { savedCard } from "../people/cards.js";
import { mailBuyer } from "../people/mail.js";
import { readCurrency } from "../pricing/rates.js";

export function monthlyDateAfter(repeat, time) {
  let months = 0;
  while (addMonths(repeat.first_at, months) <= time) months += 1;
  return addMonths(repeat.first_at, months);
}

export function startRepeat(buyer, body) {
  const time = now();
  const quantity = readQuantity(body.quantity);
  const currency = readCurrency(body.currency);
  const firstAt = input.optional(body.first_at, input.time, "first_at") ?? time;
  if (firstAt < time) throw invalid("first_at is in the past.");
  return db.transaction(() => {
    const listing = requireListing(input.text(body.listing, "listing"));
    const card = savedCard(buyer, body.card);
    requireBuyable(listing, quantity);
    return db.insert("repeats", {
      id: newId("rpt"),
      buyer_id: buyer.id,
      listing_id: listing.id,
      quantity,
      card_id: card.id,
      currency,
      status: "active",
      first_at: firstAt,
      next_at: firstAt,
      created_at: time,
    });
  });
}

function changeActive(buyer, id, changesFor) {
  return db.transaction(() => {
    const repeat = found(
      db.get(
        "SELECT * FROM repeats WHERE id = ? AND buyer_id = ?",
        id,
        buyer.id,
      ),
      "repeat",
    );
    requireStatus(repeat, "repeat", "active");
    return db.update("repeats", repeat.id, changesFor(repeat));
  });
}

export function changeRepeat(buyer, id, body) {
  return changeActive(buyer, id, (repeat) => {
    const changes = { quantity: input.optional(body.quantity, readQuantity) };
    const card = input.optional(body.card, (value) => savedCard(buyer, value));
    if (card && card.id !== repeat.card_id)
      Object.assign(changes, { card_id: card.id, failures: 0 });
    return changes;
  });
}

export function skipRepeat(buyer, id) {
  return changeActive(buyer, id, (repeat) => ({
    next_at: monthlyDateAfter(repeat, repeat.next_at),
  }));
}

export function stopRepeat(buyer, id) {
  return changeActive(buyer, id, () => ({ status: "stopped" }));
}

export function giveUp(repeat, why) {
  db.update("repeats", repeat.id, { status: "stopped" });
  mailBuyer(
    repeat.buyer_id,
    "repeat_stopped",
    repeat.id,
    "We have stopped your repeat order",
    why,
  );
}

export function stopRepeatsOf(listingId) {
  const active = db.all(
    "SELECT * FROM repeats WHERE listing_id = ? AND status = 'active'",
    listingId,
  );
  for (const repeat of active) giveUp(repeat, "The item has been recalled.");
}

export function repeatNeedsCard(cardId) {
  return db.exists(
    "SELECT 1 FROM repeats WHERE card_id = ? AND status = 'active'",
    cardId,
  );
}

export function showRepeat(repeat) {
  const paid = db.all(
    `SELECT o.id FROM repeat_orders r
     JOIN orders o ON o.id = r.order_id
     WHERE r.repeat_id = ? AND o.status = 'paid'
     ORDER BY o.rowid`,
    repeat.id,
  );
  return {
    id: repeat.id,
    listing: repeat.listing_id,
    title: requireListing(repeat.listing_id).title,
    quantity: repeat.quantity,
    card: repeat.card_id,
    currency: repeat.currency,
    status: repeat.status,
    next_at: repeat.next_at,
    orders: paid.map((order) => order.id),
  };
}
