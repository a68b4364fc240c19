import { settings } from "../lib/config.js";
import * as db from "../lib/db.js";
import { invalid, notFound } from "../lib/errors.js";
import * as input from "../lib/input.js";
import { decimals } from "../lib/money.js";
import { now } from "../lib/time.js";

const RATE = /^(\d{1,6})(?:\.(\d{1,6}))?$/;

export function currentRates() {
  const changed = db.all("SELECT currency, rate FROM rates");
  return {
    ...settings.rates,
    ...Object.fromEntries(changed.map((row) => [row.currency, row.rate])),
  };
}

export function readCurrency(value) {
  const code =
    input.optional(value, input.text, "currency")?.toLowerCase() ??
    settings.currency;
  return input.choice(code, "currency", [
    settings.currency,
    ...Object.keys(settings.rates),
  ]);
}

export function rateFor(currency) {
  return currency === settings.currency ? "1" : currentRates()[currency];
}

export function setRate(code, rate) {
  const currency = code.toLowerCase();
  if (!Object.hasOwn(settings.rates, currency)) throw notFound("currency");
  if (typeof rate !== "string" || !RATE.test(rate) || Number(rate) === 0) {
    throw invalid(
      "rate must be a decimal string above 0, with at most 6 decimals.",
    );
  }
  db.run(
    "INSERT OR REPLACE INTO rates (currency, rate, updated_at) VALUES (?, ?, ?)",
    currency,
    rate,
    now(),
  );
}

export function convert(amount, currency, rate) {
  const [, units, fraction = ""] = RATE.exec(rate);
  const top =
    BigInt(amount) *
    BigInt(units + fraction) *
    10n ** BigInt(decimals(currency));
  const bottom = 10n ** BigInt(fraction.length + decimals(settings.currency));
  return Number((top + bottom / 2n) / bottom);
}
