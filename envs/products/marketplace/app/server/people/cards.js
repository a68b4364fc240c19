import * as db from "../lib/db.js";
import { conflict, declined, found, invalid } from "../lib/errors.js";
import * as input from "../lib/input.js";
import { isRefused, stripe } from "../lib/stripe.js";
import { now } from "../lib/time.js";
import { offerNeedsCard } from "../offers/offers.js"; // <feature offers/>
import { repeatNeedsCard } from "../repeats/repeats.js"; // <feature repeat_orders/>
import { tipNeedsCard } from "../tips/tips.js"; // <feature tips/>
import { customerFor } from "./buyers.js";

export function showCard(card) {
  return { id: card.id, brand: card.brand, last4: card.last4 };
}

export function cardsOf(buyer) {
  return db.all(
    "SELECT * FROM cards WHERE buyer_id = ? ORDER BY rowid DESC",
    buyer.id,
  );
}

export function savedCard(buyer, id) {
  const card = db.get(
    "SELECT * FROM cards WHERE id = ? AND buyer_id = ?",
    input.text(id, "card"),
    buyer.id,
  );
  return found(card, "card");
}

function readMethodId(value) {
  const id = input.text(value, "payment_method");
  if (!/^\w+$/.test(id)) throw invalid("payment_method is not an id.");
  return id;
}

export function chosenMethod(buyer, body) {
  if (body.card !== undefined && body.card !== null)
    return savedCard(buyer, body.card).id;
  return input.optional(body.payment_method, readMethodId);
}

export async function saveCard(buyer, body) {
  const methodId = readMethodId(body.payment_method);
  const customer = await customerFor(buyer.id);
  let method;
  try {
    method = await stripe.paymentMethods.attach(methodId, { customer });
  } catch (error) {
    throw isRefused(error) ? declined() : error;
  }
  if (!method.card) throw declined();
  db.run(
    `INSERT OR IGNORE INTO cards (id, buyer_id, brand, last4, created_at)
     VALUES (?, ?, ?, ?, ?)`,
    method.id,
    buyer.id,
    method.card.brand,
    method.card.last4,
    now(),
  );
  return db.find("cards", method.id);
}

function isNeeded(card) {
  if (offerNeedsCard(card.id)) return true; // <feature offers/>
  if (repeatNeedsCard(card.id)) return true; // <feature repeat_orders/>
  if (tipNeedsCard(card.id)) return true; // <feature tips/>
  return db.exists(
    `SELECT 1 FROM orders
     WHERE payment_method = ? AND status IN ('pending', 'requires_action')`,
    card.id,
  );
}

export async function removeCard(buyer, id) {
  const card = savedCard(buyer, id);
  if (isNeeded(card))
    throw conflict("card_in_use", "Something of yours still needs this card.");
  try {
    await stripe.paymentMethods.detach(card.id);
  } catch (error) {
    if (!isRefused(error)) throw error;
  }
  db.run("DELETE FROM cards WHERE id = ?", card.id);
  return card;
}
