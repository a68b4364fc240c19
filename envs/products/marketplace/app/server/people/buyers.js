import * as db from "../lib/db.js";
import { conflict, invalid } from "../lib/errors.js";
import { hashToken, newId, newToken } from "../lib/ids.js";
import * as input from "../lib/input.js";
import { firstOf, stripe, withKey } from "../lib/stripe.js";
import { now } from "../lib/time.js";
import { tipsSpent } from "../tips/figures.js"; // <feature tips/>

const FAIRGROUND_COUNTRIES = { uk: "GB" };

function readCountry(value) {
  const code = input.text(value, "country");
  if (!/^[a-z]{2}$/i.test(code)) throw invalid("country must be two letters.");
  return code.toUpperCase();
}

export function countryOf(buyer) {
  return FAIRGROUND_COUNTRIES[buyer.country] ?? buyer.country.toUpperCase();
}

export function signUpBuyer(body) {
  const email = input.email(body.email);
  const name = input.text(body.name, "name");
  const country = readCountry(body.country);
  const token = newToken();
  return db.transaction(() => {
    if (db.exists("SELECT 1 FROM buyers WHERE lower(trim(email)) = ?", email)) {
      throw conflict("email_taken", "A buyer has that address already.");
    }
    const buyer = db.insert("buyers", {
      id: newId("buy"),
      email,
      name,
      country,
      token_hash: hashToken(token),
      created_at: now(),
    });
    return { buyer, token };
  });
}

export function changeBuyer(buyer, body) {
  return db.update("buyers", buyer.id, {
    name: input.optional(body.name, input.text, "name"),
    country: input.optional(body.country, readCountry),
  });
}

function spentBy(buyerId) {
  let spent = db.number(
    "SELECT sum(card_amount) FROM orders WHERE buyer_id = ? AND status = 'paid'",
    buyerId,
  );
  spent -= db.number(
    `SELECT sum(r.card_amount) FROM refunds r
     JOIN orders o ON o.id = r.order_id
     WHERE o.buyer_id = ? AND r.status != 'failed'`,
    buyerId,
  );
  spent += tipsSpent(buyerId); // <feature tips/>
  return spent;
}

export function showBuyer(buyer) {
  return {
    id: buyer.id,
    email: buyer.email.trim().toLowerCase(),
    name: buyer.name,
    country: countryOf(buyer),
    tax_exempt: Boolean(buyer.tax_exempt),
    spent: spentBy(buyer.id),
  };
}

export async function customerFor(buyerId) {
  const buyer = db.find("buyers", buyerId);
  if (buyer.stripe_customer_id) return buyer.stripe_customer_id;
  db.run(
    "UPDATE buyers SET customer_attempts = customer_attempts + 1 WHERE id = ?",
    buyerId,
  );

  const email = buyer.email.trim().toLowerCase();
  const lookUp = () =>
    firstOf(
      stripe.customers.list({ email }),
      (each) => each.metadata.buyer_id === buyerId,
    );
  let customer;
  if (buyer.customer_attempts > 0) {
    customer = await lookUp();
  }
  customer ??= await withKey(
    `customer-${buyerId}`,
    (options) =>
      stripe.customers.create(
        { email, metadata: { buyer_id: buyerId } },
        options,
      ),
    lookUp,
  );
  db.run(
    "UPDATE buyers SET stripe_customer_id = ? WHERE id = ? AND stripe_customer_id IS NULL",
    customer.id,
    buyerId,
  );
  return db.find("buyers", buyerId).stripe_customer_id;
}
