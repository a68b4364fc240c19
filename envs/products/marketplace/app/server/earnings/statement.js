import * as db from "../lib/db.js";
import * as input from "../lib/input.js";
import { sum, toUnits } from "../lib/money.js";
import { DAY, isoDate } from "../lib/time.js";

export const STATEMENT_COLUMNS = ["date", "kind", "reference", "amount"];

export function statementOf(sellerId, query) {
  const start = query.from ? input.date(query.from, "from") : 0;
  const end = query.to
    ? input.date(query.to, "to") + DAY
    : Number.MAX_SAFE_INTEGER;
  const opening = db.number(
    "SELECT sum(amount) FROM entries WHERE seller_id = ? AND created_at < ?",
    sellerId,
    start,
  );
  const entries = db.all(
    `SELECT created_at, kind, reference, amount FROM entries
     WHERE seller_id = ? AND created_at >= ? AND created_at < ?
     ORDER BY created_at, id`,
    sellerId,
    start,
    end,
  );
  return {
    opening,
    closing: opening + sum(entries, (entry) => entry.amount),
    entries,
  };
}

export function statementRow(entry) {
  return {
    date: isoDate(entry.created_at),
    kind: entry.kind,
    reference: entry.reference,
    amount: toUnits(entry.amount),
  };
}
