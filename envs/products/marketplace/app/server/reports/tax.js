import { sum } from "../lib/money.js";
import { countryOf } from "../people/buyers.js";
import { correctionsIn } from "./corrections.js";
import { salesIn } from "./sales.js";

export function taxByCountry(period) {
  const totals = new Map();
  const add = (row, tax) => {
    const country = countryOf(row);
    totals.set(country, (totals.get(country) ?? 0) + tax);
  };
  for (const order of salesIn(period))
    add(
      order,
      sum(order.lines, (line) => line.tax),
    );
  for (const correction of correctionsIn(period))
    add(correction, -correction.tax);
  return [...totals]
    .map(([country, tax]) => ({ country, tax }))
    .filter((row) => row.tax !== 0)
    .sort((a, b) => a.country.localeCompare(b.country));
}
