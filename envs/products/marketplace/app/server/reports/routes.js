import { finance } from "../http/auth.js";
import { sendCsv } from "../lib/csv.js";
import { period } from "../lib/input.js";
import { requireSeller } from "../people/sellers.js";
import {
  ORDER_COLUMNS,
  orderRows,
  PAYMENT_COLUMNS,
  paymentRows,
} from "./exports.js";
import { liabilities } from "./liabilities.js";
import { reconcile, reconcileSeller } from "./reconciliation.js";
import { summaryOf } from "./summary.js";
import { taxByCountry } from "./tax.js";

export function reportRoutes({ staff }) {
  staff.get("/reports/summary", finance, (req) => summaryOf(period(req.query)));
  staff.get("/reports/tax", finance, (req) => taxByCountry(period(req.query)));
  staff.get("/reports/liabilities", finance, liabilities);
  staff.get("/exports/orders.csv", finance, (req, res) =>
    sendCsv(res, "orders.csv", ORDER_COLUMNS, orderRows(period(req.query))),
  );
  staff.get("/exports/payments.csv", finance, (req, res) =>
    sendCsv(
      res,
      "payments.csv",
      PAYMENT_COLUMNS,
      paymentRows(period(req.query)),
    ),
  );
  staff.get("/reconciliation", finance, (req) => reconcile(period(req.query)));
  staff.get("/sellers/:id/reconciliation", finance, (req) =>
    reconcileSeller(requireSeller(req.params.id)),
  );
}
