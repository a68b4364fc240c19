import { requireBuyable, requireListing } from "../catalog/listings.js";
import { settings } from "../lib/config.js";
import * as db from "../lib/db.js";
import { conflict, found, requireStatus } from "../lib/errors.js";
import { newId } from "../lib/ids.js";
import * as input from "../lib/input.js";
import { formatMoney, percentOf } from "../lib/money.js";
import { HOUR, now } from "../lib/time.js";
import { orderById } from "../orders/store.js";
import { readQuantity } from "../orders/wishes.js";
import { savedCard } from "../people/cards.js";
import { mailBuyer, mailSeller } from "../people/mail.js";
import { readCurrency } from "../pricing/rates.js";

const LIVE = "status IN ('open', 'countered') AND expires_at > ?";

function deadline() {
  return now() + settings.offer_hours * HOUR;
}

function presentStatus(row) {
  if (["open", "countered"].includes(row.status) && now() >= row.expires_at)
    return "expired";
  if (
    row.order_id &&
    ["failed", "expired"].includes(orderById(row.order_id).status)
  )
    return "failed";
  return row.status;
}

function asItStands(row) {
  return { ...row, status: presentStatus(row) };
}

/** `party` is `{ buyer_id }` or `{ seller_id }`. */
export function offersOf(party) {
  const [[column, id]] = Object.entries(party);
  return db
    .all(`SELECT * FROM offers WHERE ${column} = ? ORDER BY rowid DESC`, id)
    .map(asItStands);
}

export function offerOf(party, offerId) {
  const [[column, id]] = Object.entries(party);
  return asItStands(
    found(
      db.get(
        `SELECT * FROM offers WHERE id = ? AND ${column} = ?`,
        offerId,
        id,
      ),
      "offer",
    ),
  );
}

export function makeOffer(buyer, body) {
  const quantity = readQuantity(body.quantity);
  const price = input.whole(body.unit_price, "unit_price");
  const currency = readCurrency(body.currency);
  return db.transaction(() => {
    const listing = requireListing(input.text(body.listing, "listing"));
    const card = savedCard(buyer, body.card);
    requireBuyable(listing, quantity);
    const floor = percentOf(listing.price, settings.offer_floor_percent);
    if (price < floor || price >= listing.price) {
      throw conflict(
        "offer_refused",
        `Offer at least ${formatMoney(floor)}, and less than the price.`,
      );
    }
    if (
      db.exists(
        `SELECT 1 FROM offers WHERE buyer_id = ? AND listing_id = ? AND ${LIVE}`,
        buyer.id,
        listing.id,
        now(),
      )
    ) {
      throw conflict("offer_exists", "You have an offer on this listing.");
    }
    const offer = db.insert("offers", {
      id: newId("off"),
      listing_id: listing.id,
      seller_id: listing.seller_id,
      buyer_id: buyer.id,
      quantity,
      unit_price: price,
      currency,
      card_id: card.id,
      status: "open",
      expires_at: deadline(),
      created_at: now(),
    });
    mailSeller(
      offer.seller_id,
      "offer_made",
      offer.id,
      "You have an offer",
      `A buyer offers ${formatMoney(price)} each for ${quantity} of ${listing.title}.`,
    );
    return offer;
  });
}

export function counterOffer(party, id, body) {
  return db.transaction(() => {
    const offer = offerOf(party, id);
    requireStatus(offer, "offer", "open");
    const listing = requireListing(offer.listing_id);
    const price = input.whole(
      body.unit_price,
      "unit_price",
      offer.unit_price + 1,
      listing.price - 1,
    );
    mailBuyer(
      offer.buyer_id,
      "offer_countered",
      offer.id,
      "The seller has named a price",
      `You can have ${listing.title} for ${formatMoney(price)} each.`,
    );
    return db.update("offers", offer.id, {
      status: "countered",
      unit_price: price,
      expires_at: deadline(),
    });
  });
}

export function closeOffer(party, id, from, status) {
  return db.transaction(() => {
    requireStatus(offerOf(party, id), "offer", ...from);
    return db.update("offers", id, { status });
  });
}

export function declineOffersFor(listingId) {
  db.run(
    `UPDATE offers SET status = 'declined' WHERE listing_id = ? AND ${LIVE}`,
    listingId,
    now(),
  );
}

export function declineOffersTo(sellerId) {
  db.run(
    `UPDATE offers SET status = 'declined' WHERE seller_id = ? AND ${LIVE}`,
    sellerId,
    now(),
  );
}

export function offerNeedsCard(cardId) {
  return db.exists(
    `SELECT 1 FROM offers WHERE card_id = ? AND ${LIVE}`,
    cardId,
    now(),
  );
}

export function showOffer(offer) {
  return {
    id: offer.id,
    listing: offer.listing_id,
    title: requireListing(offer.listing_id).title,
    quantity: offer.quantity,
    unit_price: offer.unit_price,
    status: offer.status,
    expires_at: offer.expires_at,
    order: offer.order_id,
  };
}
