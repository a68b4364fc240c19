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

function isSpent(error) {
  const headers = error.headers ?? {};
  if (error.statusCode === 500 && headers["stripe-should-retry"] === "false")
    return true;
  return headers["idempotent-replayed"] === "true" && error.statusCode !== 402;
}

/**
 * Stripe replays a key's error for a day, so such a key is followed by `key-1`,
 * `key-2` ... unless `lookUp` finds that the call took effect after all.
 */
export async function withKey(key, send, lookUp) {
  for (let count = 0; ; count++) {
    try {
      return await send({ idempotencyKey: count ? `${key}-${count}` : key });
    } catch (error) {
      if (!isSpent(error) || count === MOST_KEYS) throw error;
      const made = await lookUp?.();
      if (made) return made;
    }
  }
}

export async function firstOf(list, matches) {
  for await (const item of list) {
    if (matches(item)) return item;
  }
  return undefined;
}
