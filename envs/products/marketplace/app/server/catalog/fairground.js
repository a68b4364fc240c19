const CATEGORY_NAMES = { HOMEWARE: "home" };

function cents(text) {
  return Math.round(parseFloat(text) * 100);
}

export function todaysCategory(name) {
  return CATEGORY_NAMES[name] || name.toLowerCase();
}

export function inTodaysForm(row) {
  if (row.source !== "fairground") return row;
  return Object.assign({}, row, {
    category: todaysCategory(row.category),
    price: row.price === null ? cents(row.price_text) : row.price,
    shipping: row.shipping === null ? cents(row.shipping_text) : row.shipping,
  });
}
