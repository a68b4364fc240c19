import assert from "node:assert/strict";
import { test } from "node:test";
import { parseCsv } from "../server/lib/csv.js";
import {
  formatMoney,
  fromUnits,
  percentOf,
  split,
} from "../server/lib/money.js";
import { addMonths, isoDate } from "../server/lib/time.js";
import { convert } from "../server/pricing/rates.js";

test("a percentage of an amount", () => {
  assert.equal(percentOf(2000, 12.5), 250);
});

test("an amount is split by weights", () => {
  assert.deepEqual(split(900, [1, 2]), [300, 600]);
});

test("amounts are read and written in whole units", () => {
  assert.equal(fromUnits("12.50"), 1250);
  assert.equal(formatMoney(1250, "usd"), "12.50 USD");
});

test("an amount is converted at a rate", () => {
  assert.equal(convert(1000, "cad", "1.5"), 1500);
});

test("a month later is the same day", () => {
  assert.equal(
    isoDate(addMonths(Date.UTC(2027, 2, 10) / 1000, 1)),
    "2027-04-10",
  );
});

test("a CSV file is read by its header", () => {
  assert.deepEqual(parseCsv('a,b\n1,"x, y"\n', ["a", "b"]), [
    { a: "1", b: "x, y" },
  ]);
});
