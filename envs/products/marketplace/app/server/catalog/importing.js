import { parseCsv } from "../lib/csv.js";
import * as db from "../lib/db.js";
import { Refusal } from "../lib/errors.js";
import { fromUnits } from "../lib/money.js";
import { changeListing, createListing, listingBySku } from "./listings.js";

const COLUMNS = ["sku", "title", "category", "price", "shipping", "stock"];

function fieldsOf(row) {
  return {
    sku: row.sku,
    title: row.title,
    category: row.category,
    price: fromUnits(row.price),
    shipping: fromUnits(row.shipping),
    stock: /^\d+$/.test(row.stock) ? Number(row.stock) : NaN,
  };
}

function importRow(sellerId, row) {
  const existing = listingBySku(sellerId, row.sku);
  if (existing) {
    changeListing(sellerId, existing.id, fieldsOf(row));
    return "updated";
  }
  createListing(sellerId, fieldsOf(row));
  return "created";
}

export function importListings(sellerId, source) {
  const rows = parseCsv(source, COLUMNS);
  return db.transaction(() => {
    const counts = { created: 0, updated: 0 };
    rows.forEach((row, index) => {
      try {
        counts[importRow(sellerId, row)] += 1;
      } catch (error) {
        if (error instanceof Refusal)
          error.message = `Row ${index + 1}: ${error.message}`;
        throw error;
      }
    });
    return counts;
  });
}
