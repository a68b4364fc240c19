// How each field is written, and what is wrong with it. BUILD comes from assets.py.

// The first digits, the brand, and the lengths that its numbers have.
const BRANDS = [
  [/^4/, "visa", [16]],
  [/^[25]/, "mastercard", [16]],
  [/^3[47]/, "amex", [15]],
  [/^35/, "jcb", [16]],
  [/^3[0689]/, "diners", [14, 16]],
  [/^62/, "unionpay", [16, 19]],
  [/^6/, "discover", [16]],
  [/^/, "unknown", [16]],
];
const MESSAGES = {
  incomplete_number: "Your card number is incomplete.",
  invalid_number: "Your card number is invalid.",
  incomplete_expiry: "Your card's expiration date is incomplete.",
  invalid_expiry_month: "Your card's expiration date is invalid.",
  invalid_expiry_month_past: "Your card's expiration date is in the past.",
  invalid_expiry_year: "Your card's expiration year is invalid.",
  invalid_expiry_year_past: "Your card's expiration year is in the past.",
  incomplete_cvc: "Your card's security code is incomplete.",
  incomplete_zip: "Your postal code is incomplete.",
};
const POSTAL_CODES = { US: /^\d{5}$/, CA: /^[A-Z]\d[A-Z] ?\d[A-Z]\d$/, GB: /^[A-Z\d]{2,4} ?\d[A-Z]{2}$/ };
const MOST_YEARS_AHEAD = 50;

const digitsOf = (text) => text.replace(/\D/g, "");

function brandOf(number) {
  const [, name, lengths] = BRANDS.find(([start]) => start.test(number));
  return { name, lengths };
}

function passesLuhn(digits) {
  const weighted = [...digits].reverse().map((digit, place) => digit * (1 + (place % 2)));
  return weighted.reduce((sum, value) => sum + (value > 9 ? value - 9 : value), 0) % 10 === 0;
}

// `format` tidies what is typed. `problem` is the code of its error, or null once it is complete.
const FIELDS = {
  number: {
    format(text) {
      const { name, lengths } = brandOf(digitsOf(text));
      const digits = digitsOf(text).slice(0, lengths.at(-1));
      const groups = name === "amex" ? digits.match(/(.{0,4})(.{0,6})(.*)/).slice(1) : digits.match(/.{1,4}/g);
      return (groups ?? []).join(" ").trim();
    },
    problem(text) {
      const [digits, { lengths }] = [digitsOf(text), brandOf(text)];
      if (lengths.includes(digits.length) && passesLuhn(digits)) return null;
      return digits.length < lengths.at(-1) ? "incomplete_number" : "invalid_number";
    },
  },
  expiry: {
    format(text) {
      const padded = text.trim().replace(/^([2-9]|1(?=\s*\/))/, "0$1");
      const digits = digitsOf(padded).replace(/^(\d\d)20(\d\d)$/, "$1$2");
      return digits.length > 2 ? `${digits.slice(0, 2)} / ${digits.slice(2, 4)}` : digits;
    },
    problem(text) {
      if (digitsOf(text).length < 4) return "incomplete_expiry";
      const [month, year] = text.split("/").map(Number);
      const today = new Date();
      const yearsAhead = 2000 + year - today.getFullYear();
      if (month < 1 || month > 12) return "invalid_expiry_month";
      if (yearsAhead < 0) return "invalid_expiry_year_past";
      if (yearsAhead > MOST_YEARS_AHEAD) return "invalid_expiry_year";
      return yearsAhead === 0 && month <= today.getMonth() ? "invalid_expiry_month_past" : null;
    },
  },
  cvc: {
    format: (text, { brand }) => digitsOf(text).slice(0, ["amex", "unknown"].includes(brand) ? 4 : 3),
    problem: (text) => (text.length < 3 ? "incomplete_cvc" : null),
  },
  postal: {
    format: (text, { country }) => (country === "US" ? digitsOf(text).slice(0, 5) : text.toUpperCase().slice(0, 10)),
    problem: (text, { country }) => ((POSTAL_CODES[country] ?? /\S/).test(text) ? null : "incomplete_zip"),
  },
};

const validationError = (code) => ({ type: "validation_error", code, message: MESSAGES[code] });
