import { createRequire } from "node:module";
import { env } from "./config.js";

// The CommonJS build loads in half the time.
const Stripe = createRequire(import.meta.url)("stripe");

const MOST_KEYS = 12;

export const stripe = new Stripe(env.secretKey, {
  maxNetworkRetries: 0,
  timeout: 20000,
  telemetry: false,
});

// The SDK resends once on a closed connection, after a pause that a buyer would feel.
stripe.getInitialNetworkRetryDelay = () => 0;

export function isStripeError(error) {
  return error instanceof Stripe.errors.StripeError;
}

/** Whether Stripe said no, as against not answering. */
export function isRefused(error) {
  return (
    isStripeError(error) &&
    [400, 402, 404].includes(error.statusCode) &&
    error.rawType !== "idempotency_error"
  );
}

/** Stripe replays a key's error for a day, so such a key is followed by `key-1`, `key-2` ... */
export async function withKey(key, send) {
  for (let count = 0; ; count++) {
    try {
      return await send({ idempotencyKey: count ? `${key}-${count}` : key });
    } catch (error) {
      const isSpent =
        error.headers?.["idempotent-replayed"] === "true" &&
        error.statusCode !== 402;
      if (!isSpent || count === MOST_KEYS) throw error;
    }
  }
}

export async function firstOf(list, matches) {
  for await (const item of list) {
    if (matches(item)) return item;
  }
  return undefined;
}
