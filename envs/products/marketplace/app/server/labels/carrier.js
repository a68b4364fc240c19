import { randomInt } from "node:crypto";
import { settings } from "../lib/config.js";
import * as input from "../lib/input.js";

export function readGrams(value) {
  const [heaviest] = settings.label_prices.at(-1);
  return input.whole(value, "grams", 1, heaviest);
}

export function priceFor(grams) {
  const [, price] = settings.label_prices.find(([most]) => grams <= most);
  return price;
}

export function newTrackingNumber() {
  return `LB${randomInt(10 ** 11, 10 ** 12)}`;
}
