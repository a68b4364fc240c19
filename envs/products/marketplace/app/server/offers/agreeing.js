import * as db from "../lib/db.js";
import { requireStatus } from "../lib/errors.js";
import * as log from "../lib/log.js";
import { tryToCollect } from "../orders/payment.js";
import { placeOrder } from "../orders/placing.js";
import { offerOf } from "./offers.js";

function wishOf(offer) {
  return {
    channel: "offer",
    currency: offer.currency,
    items: [
      {
        listing: offer.listing_id,
        quantity: offer.quantity,
        agreedPrice: offer.unit_price,
      },
    ],
  };
}

export async function acceptOffer(party, id, from) {
  const orderId = db.transaction(() => {
    const offer = offerOf(party, id);
    requireStatus(offer, "offer", from);
    const order = placeOrder(
      db.find("buyers", offer.buyer_id),
      wishOf(offer),
      offer.card_id,
    );
    db.update("offers", offer.id, { status: "accepted", order_id: order.id });
    log.info("offer.accepted", { offer: offer.id, order: order.id });
    return order.id;
  });
  await tryToCollect(orderId);
  return offerOf(party, id);
}

export async function finishOfferPayments() {
  const waiting = db.all(
    "SELECT id FROM orders WHERE status = 'pending' AND channel = 'offer'",
  );
  for (const order of waiting) await tryToCollect(order.id);
}
