import { settings } from "./config.js";

const NO_DECIMALS = new Set(["jpy", "krw"]);

export function decimals(currency) {
  return NO_DECIMALS.has(currency.toLowerCase()) ? 0 : 2;
}

export function sum(items, pick = (item) => item) {
  return items.reduce((total, item) => total + pick(item), 0);
}

export function clamp(amount, least, most) {
  return Math.min(Math.max(amount, least), most);
}

/** amount × part ÷ whole, to the nearest. */
export function scale(amount, part, whole) {
  const doubled = 2n * BigInt(amount) * BigInt(part);
  return Number((doubled + BigInt(whole)) / (2n * BigInt(whole)));
}

export function scaleDown(amount, part, whole) {
  return Number((BigInt(amount) * BigInt(part)) / BigInt(whole));
}

export function toBps(percent) {
  return Math.round(percent * 100);
}

export function percentOf(amount, percent) {
  return scale(amount, toBps(percent), 10000);
}

export function split(amount, weights) {
  const whole = sum(weights);
  if (whole === 0) return weights.map(() => 0);
  const parts = weights.map((weight) => scaleDown(amount, weight, whole));
  let spare = amount - sum(parts);
  return parts.map((part, index) => {
    if (spare === 0 || weights[index] === 0) return part;
    spare -= 1;
    return part + 1;
  });
}

export function toUnits(amount, currency = settings.currency) {
  const places = decimals(currency);
  return (amount / 10 ** places).toFixed(places);
}

/** Cents for text such as "19.9", or NaN. */
export function fromUnits(text) {
  const match = /^(\d{1,9})(?:\.(\d{1,2}))?$/.exec(text.trim());
  if (!match) return NaN;
  return Number(match[1]) * 100 + Number((match[2] ?? "").padEnd(2, "0"));
}

export function formatMoney(amount, currency = settings.currency) {
  return `${toUnits(amount, currency)} ${currency.toUpperCase()}`;
}
