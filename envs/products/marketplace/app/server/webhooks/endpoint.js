import { env } from "../lib/config.js";
import { invalid } from "../lib/errors.js";
import * as log from "../lib/log.js";
import { stripe } from "../lib/stripe.js";
import { handleEvent } from "./handlers.js";

function verified(req) {
  try {
    return stripe.webhooks.constructEvent(
      req.body,
      req.get("Stripe-Signature"),
      env.webhookSecret,
    );
  } catch (error) {
    log.warn("webhook.rejected", error);
    throw invalid("The signature does not match.");
  }
}

export async function receiveEvent(req, res) {
  const event = verified(req);
  await handleEvent(event);
  log.info("webhook.handled", { id: event.id, type: event.type });
  res.json({ received: true });
}
