import { plainText } from "../lib/csv.js";
import * as db from "../lib/db.js";
import { sum, toUnits } from "../lib/money.js";
import { isoDate } from "../lib/time.js";
import { refundedOnOrder } from "../orders/store.js";
import { countryOf } from "../people/buyers.js";
import { discountOf, goodsOf } from "../pricing/amounts.js";
import { protectionFeeOf } from "../protection/cover.js"; // <feature protection/>
import { tipMovements } from "../tips/figures.js"; // <feature tips/>
import { salesIn } from "./sales.js";

export const ORDER_COLUMNS = [
  "date",
  "order",
  "buyer_name",
  "country",
  "goods",
  "discount",
  "shipping",
  "tax",
  "fees",
  "total",
  "refunded",
];
export const PAYMENT_COLUMNS = [
  "date",
  "type",
  "reference",
  "currency",
  "charged",
  "amount",
];

function orderRow(order) {
  return {
    date: isoDate(order.paid_at),
    order: order.id,
    buyer_name: plainText(order.buyer_name),
    country: countryOf(order),
    goods: toUnits(sum(order.lines, goodsOf)),
    discount: toUnits(sum(order.lines, discountOf)),
    shipping: toUnits(sum(order.parcels, (parcel) => parcel.shipping)),
    tax: toUnits(sum(order.lines, (line) => line.tax)),
    fees: toUnits(
      protectionFeeOf(order.id) + // <feature protection/>
        order.service_fee,
    ),
    total: toUnits(order.total),
    refunded: toUnits(refundedOnOrder(order.id)),
  };
}

export function orderRows(period) {
  return salesIn(period).map(orderRow);
}

function orderPayments({ start, end }) {
  return db.all(
    `SELECT paid_at AS at, 'payment' AS type, id AS reference, currency,
            charged, card_amount AS amount
     FROM orders
     WHERE status = 'paid' AND card_amount > 0 AND paid_at >= ? AND paid_at < ?
     ORDER BY rowid`,
    start,
    end,
  );
}

function orderRefunds({ start, end }) {
  return db.all(
    `SELECT r.created_at AS at, 'refund' AS type, o.id AS reference, o.currency,
            -r.charged AS charged, -r.card_amount AS amount
     FROM refunds r
     JOIN orders o ON o.id = r.order_id
     WHERE r.status != 'failed' AND r.card_amount > 0
       AND r.created_at >= ? AND r.created_at < ?
     ORDER BY r.rowid`,
    start,
    end,
  );
}

export function paymentRows(period) {
  const movements = [...orderPayments(period), ...orderRefunds(period)];
  movements.push(...tipMovements(period)); // <feature tips/>
  return movements
    .sort((a, b) => a.at - b.at)
    .map((movement) => ({
      date: isoDate(movement.at),
      type: movement.type,
      reference: movement.reference,
      currency: movement.currency.toUpperCase(),
      charged: toUnits(movement.charged, movement.currency),
      amount: toUnits(movement.amount),
    }));
}
