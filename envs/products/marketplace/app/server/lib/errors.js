export class Refusal extends Error {
  constructor(status, code, message) {
    super(message);
    this.status = status;
    this.code = code;
  }
}

export function invalid(message) {
  return new Refusal(400, "invalid", message);
}

export function declined() {
  return new Refusal(402, "card_declined", "The card was not accepted.");
}

export function forbidden(message) {
  return new Refusal(403, "forbidden", message);
}

export function notFound(what) {
  return new Refusal(404, "not_found", `There is no such ${what}.`);
}

export function conflict(code, message) {
  return new Refusal(409, code, message);
}

export function found(row, what) {
  if (!row) throw notFound(what);
  return row;
}

export function requireStatus(row, what, ...statuses) {
  if (!statuses.includes(row.status))
    throw conflict("wrong_state", `The ${what} is ${row.status}.`);
}
