import { settings } from "../lib/config.js";
import * as db from "../lib/db.js";
import { formatMoney } from "../lib/money.js";
import { isoDate } from "../lib/time.js";
import { orderForBuyer } from "../orders/views.js";

const ENTITIES = {
  "&": "&amp;",
  "<": "&lt;",
  ">": "&gt;",
  '"': "&quot;",
  "'": "&#39;",
};

function escapeHtml(text) {
  return String(text).replace(/[&<>"']/g, function (char) {
    return ENTITIES[char];
  });
}

function row(label, amount, currency) {
  return (
    "<tr><td>" +
    escapeHtml(label) +
    '</td><td class="money">' +
    formatMoney(amount, currency) +
    "</td></tr>"
  );
}

function table(heading, rows) {
  if (rows.length === 0) {
    return "";
  }
  return (
    "<h2>" + escapeHtml(heading) + "</h2><table>" + rows.join("") + "</table>"
  );
}

function parcelTable(parcel) {
  const rows = [];
  parcel.lines.forEach(function (line) {
    rows.push(row(line.quantity + " x " + line.title, line.goods));
    if (line.discount > 0) {
      rows.push(row("Discount", -line.discount));
    }
  });
  rows.push(row("Shipping", parcel.shipping));
  return table("Sold by " + db.find("sellers", parcel.seller).name, rows);
}

function totalsTable(order) {
  const rows = [row("Tax", order.tax), row("Service fee", order.service_fee)];
  // <feature protection>
  if (order.protection_fee > 0)
    rows.push(row("Protection", order.protection_fee));
  // </feature>
  rows.push(row("Total", order.total));
  if (order.credit > 0) rows.push(row("Paid with store credit", order.credit)); // <feature wallet/>
  rows.push(row("Charged to your card", order.charged, order.currency));
  return table("Payment", rows);
}

function refundsTable(order) {
  const made = order.refunds.filter(function (refund) {
    return refund.status !== "failed" && refund.charged > 0;
  });
  return table(
    "Refunded to your card",
    made.map(function (refund) {
      return row(isoDate(refund.created_at), refund.charged, order.currency);
    }),
  );
}

export function receiptPage(stored) {
  const order = orderForBuyer(stored);
  const buyer = db.find("buyers", order.buyer);
  return [
    '<!doctype html><html lang="en"><meta charset="utf-8">',
    '<meta name="viewport" content="width=device-width, initial-scale=1">',
    '<link rel="icon" href="data:,">',
    '<link rel="stylesheet" href="/assets/main.css">',
    "<title>Receipt</title><main>",
    "<h1>Receipt from " + escapeHtml(settings.name) + "</h1><section>",
    "<p>" + escapeHtml(buyer.name) + ", " + isoDate(order.paid_at) + "</p>",
    '<p class="quiet">' + escapeHtml(order.id) + "</p>",
    order.parcels.map(parcelTable).join(""),
    totalsTable(order),
    refundsTable(order),
    "</section></main></html>",
  ].join("\n");
}
