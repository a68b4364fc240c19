import { requireStatus } from "../lib/errors.js";
import * as input from "../lib/input.js";
import { orderOfBuyer } from "../orders/store.js";
import { orderForStaff } from "../orders/views.js";
import { needsAttention } from "./attention.js";
import { auditTrail } from "./audit.js";
import { ordersMatching } from "./lookup.js";
import { receiptPage } from "./receipt.js";
import { yearOf } from "./year.js";

export function supportRoutes({ buyer, seller, staff }) {
  buyer.get("/orders/:id/receipt", (req, res) => {
    const order = orderOfBuyer(req.buyer.id, req.params.id);
    requireStatus(order, "order", "paid");
    res.type("html").send(receiptPage(order));
  });

  seller.get("/years/:year", (req) => yearOf(req.seller.id, req.params.year));

  staff.get("/lookup", (req) =>
    ordersMatching(input.text(req.query.q, "q")).map(orderForStaff),
  );
  staff.get("/attention", needsAttention);
  staff.get("/audit", auditTrail);
}
