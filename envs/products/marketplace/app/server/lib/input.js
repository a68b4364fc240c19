import { invalid } from "./errors.js";
import { DAY, isoDate } from "./time.js";

const MOST = 100_000_000;

export function optional(value, read, ...rest) {
  return value === undefined || value === null
    ? undefined
    : read(value, ...rest);
}

export function text(value, name, longest = 200) {
  const trimmed = typeof value === "string" ? value.trim() : "";
  if (
    !trimmed ||
    trimmed.length > longest ||
    trimmed.includes("\0") ||
    !trimmed.isWellFormed()
  ) {
    throw invalid(`${name} must be text of 1 to ${longest} characters.`);
  }
  return trimmed;
}

export function whole(value, name, least = 1, most = MOST) {
  if (!Number.isInteger(value) || value < least || value > most) {
    throw invalid(`${name} must be a whole number from ${least} to ${most}.`);
  }
  return value;
}

export function time(value, name) {
  return whole(value, name, 1, 2 ** 33);
}

export function percent(value, name, least, most) {
  const isExact =
    typeof value === "number" && Number(value.toFixed(2)) === value;
  if (!isExact || value < least || value > most) {
    throw invalid(
      `${name} must be from ${least} to ${most}, with at most two decimals.`,
    );
  }
  return value;
}

export function flag(value, name) {
  if (typeof value !== "boolean")
    throw invalid(`${name} must be true or false.`);
  return value;
}

export function choice(value, name, choices) {
  if (!choices.includes(value))
    throw invalid(`${name} must be one of ${choices.join(", ")}.`);
  return value;
}

export function list(value, name, least, most) {
  if (!Array.isArray(value) || value.length < least || value.length > most) {
    throw invalid(`${name} must be a list of ${least} to ${most}.`);
  }
  return value;
}

export function email(value) {
  const address = text(value, "email").toLowerCase();
  if (!/^[^\s@]+@[^\s@]+\.[^\s@]+$/.test(address))
    throw invalid("email is not an address.");
  return address;
}

export function date(value, name) {
  const start = Date.parse(`${text(value, name)}T00:00:00Z`) / 1000;
  if (Number.isNaN(start) || isoDate(start) !== value)
    throw invalid(`${name} must be a date such as 2027-03-01.`);
  return start;
}

/** From the first second of `from`, up to but not including `end`. */
export function period(query) {
  const start = date(query.from, "from");
  const end = date(query.to, "to") + DAY;
  if (end <= start) throw invalid("to is before from.");
  return { start, end };
}

export function requestKey(req) {
  return optional(
    req.get("Idempotency-Key") || undefined,
    text,
    "Idempotency-Key",
    255,
  );
}
