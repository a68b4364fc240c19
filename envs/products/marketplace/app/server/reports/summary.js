import * as db from "../lib/db.js";
import { sum } from "../lib/money.js";
import { commissionOf } from "../pricing/amounts.js";
import { protectionFeeOf } from "../protection/cover.js"; // <feature protection/>
import { tipsCollected, tipsRefunded } from "../tips/figures.js"; // <feature tips/>
import { correctionsIn } from "./corrections.js";
import { salesIn } from "./sales.js";

function totalIn(period, table, column, condition = "TRUE") {
  return db.number(
    `SELECT sum(${column}) FROM ${table}
     WHERE created_at >= ? AND created_at < ? AND ${condition}`,
    period.start,
    period.end,
  );
}

function disputesLost(period) {
  return db.number(
    `SELECT sum(amount) FROM disputes
     WHERE status = 'lost' AND closed_at >= ? AND closed_at < ?`,
    period.start,
    period.end,
  );
}

export function summaryOf(period) {
  const orders = salesIn(period);
  const parcels = orders.flatMap((order) => order.parcels);
  const lines = orders.flatMap((order) => order.lines);
  const corrections = correctionsIn(period);
  const givenUp = (column) => sum(corrections, (row) => row[column]);

  return {
    orders: orders.length,
    collected:
      tipsCollected(period) + // <feature tips/>
      sum(orders, (order) => order.card_amount),
    refunded:
      tipsRefunded(period) + // <feature tips/>
      totalIn(period, "refunds", "card_amount", "status != 'failed'"),
    disputes_lost: disputesLost(period),
    tax: sum(lines, (line) => line.tax) - givenUp("tax"),
    commission:
      sum(lines, commissionOf) +
      sum(parcels, (parcel) => parcel.parcel_fee) -
      givenUp("commission"),
    buyer_fees:
      sum(orders, (order) => protectionFeeOf(order.id)) + // <feature protection/>
      sum(orders, (order) => order.service_fee) - givenUp("buyer_fees"),
    seller_fees: totalIn(period, "entries", "-amount", "kind = 'fee'"),
    subsidies:
      totalIn(period, "credit_grants", "amount", "source = 'staff'") + // <feature wallet/>
      sum(lines, (line) => line.company_discount) +
      totalIn(period, "refunds", "amount", "funded_by = 'company'"),
    transferred:
      totalIn(period, "transfers", "amount") -
      totalIn(period, "reversals", "amount"),
    paid_out: totalIn(period, "payouts", "amount", "status != 'failed'"),
  };
}
