import { parseCsv } from "../lib/csv.js";
import * as db from "../lib/db.js";
import { invalid } from "../lib/errors.js";
import { now } from "../lib/time.js";
import { deliverParcel } from "./shipping.js";

const TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/;

function readRow(row, index) {
  const at = TIME.test(row.delivered_at)
    ? Math.floor(Date.parse(row.delivered_at) / 1000)
    : NaN;
  if (Number.isNaN(at))
    throw invalid(`Row ${index + 1}: delivered_at is not a time with a zone.`);
  return { tracking: row.tracking, at };
}

function parcelsFor({ tracking, at }) {
  if (at > now()) return [];
  return db.all(
    `SELECT id FROM parcels
     WHERE tracking = ? AND status = 'shipped' AND shipped_at <= ?`,
    tracking,
    at,
  );
}

export function importDeliveries(source) {
  const rows = parseCsv(source, ["tracking", "delivered_at"]).map(readRow);
  return db.transaction(() => {
    const counts = { delivered: 0, skipped: 0 };
    for (const row of rows) {
      const parcels = parcelsFor(row);
      for (const parcel of parcels) deliverParcel(parcel.id, row.at);
      counts[parcels.length > 0 ? "delivered" : "skipped"] += 1;
    }
    return counts;
  });
}
