import * as db from "../lib/db.js";
import { invalid } from "../lib/errors.js";
import { sum } from "../lib/money.js";

const COLUMNS = {
  sale: ["sales", 1],
  giveback: ["given_back", -1],
  fee: ["fees", -1],
  payout: ["paid_out", -1],
  payout_failed: ["paid_out", -1],
};

function monthOf(sellerId, year, index) {
  const month = {
    month: `${year}-${String(index + 1).padStart(2, "0")}`,
    sales: 0,
    given_back: 0,
    fees: 0,
    paid_out: 0,
  };
  const totals = db.all(
    `SELECT kind, sum(amount) AS amount FROM entries
     WHERE seller_id = ? AND created_at >= ? AND created_at < ?
     GROUP BY kind`,
    sellerId,
    Date.UTC(year, index) / 1000,
    Date.UTC(year, index + 1) / 1000,
  );
  for (const { kind, amount } of totals) {
    if (!COLUMNS[kind]) continue;
    const [column, sign] = COLUMNS[kind];
    month[column] += sign * amount;
  }
  return month;
}

export function yearOf(sellerId, text) {
  if (!/^2\d{3}$/.test(text)) throw invalid("The year must be like 2027.");
  const months = Array.from({ length: 12 }, (_, index) =>
    monthOf(sellerId, Number(text), index),
  );
  const total = (column) => sum(months, (month) => month[column]);
  return {
    sales: total("sales"),
    given_back: total("given_back"),
    fees: total("fees"),
    paid_out: total("paid_out"),
    months,
  };
}
