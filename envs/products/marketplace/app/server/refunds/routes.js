import { finance } from "../http/auth.js";
import { sendForOrder } from "../jobs/outgoing.js";
import * as db from "../lib/db.js";
import { found } from "../lib/errors.js";
import { requestKey } from "../lib/input.js";
import {
  parcelOfBuyer,
  parcelOfSeller,
  requireParcel,
} from "../orders/store.js";
import { giveGoodwill } from "./goodwill.js";
import { showRefund } from "./refunds.js";
import {
  approveReturn,
  rejectReturn,
  requestReturn,
  showReturn,
  withdrawReturn,
} from "./returns.js";
import { retryRefund } from "./sending.js";

const RETURNS = `
  SELECT r.* FROM returns r
  JOIN parcels p ON p.id = r.parcel_id
  JOIN orders o ON o.id = p.order_id`;

function listReturns(condition, ...params) {
  return db
    .all(`${RETURNS} WHERE ${condition} ORDER BY r.rowid DESC`, ...params)
    .map(showReturn);
}

function returnWhere(condition, ...params) {
  return found(db.get(`${RETURNS} WHERE ${condition}`, ...params), "return");
}

function sellersReturn(req) {
  return returnWhere(
    "r.id = ? AND p.seller_id = ?",
    req.params.id,
    req.seller.id,
  );
}

async function approve(request, ...statuses) {
  const approved = approveReturn(request.id, ...statuses);
  await sendForOrder(requireParcel(request.parcel_id).order_id);
  return showReturn(approved);
}

async function sent(refund) {
  await sendForOrder(refund.order_id);
  return showRefund(db.find("refunds", refund.id));
}

export function refundRoutes({ buyer, seller, staff }) {
  buyer.get("/returns", (req) => listReturns("o.buyer_id = ?", req.buyer.id));

  buyer.post("/parcels/:id/returns", (req) => {
    const parcel = parcelOfBuyer(req.buyer.id, req.params.id);
    return showReturn(requestReturn(parcel.id, req.body, requestKey(req)));
  });

  buyer.post("/returns/:id/withdraw", (req) => {
    const request = returnWhere(
      "r.id = ? AND o.buyer_id = ?",
      req.params.id,
      req.buyer.id,
    );
    return showReturn(withdrawReturn(request.id));
  });

  seller.get("/returns", (req) =>
    listReturns("p.seller_id = ?", req.seller.id),
  );
  seller.post("/returns/:id/approve", (req) =>
    approve(sellersReturn(req), "requested"),
  );
  seller.post("/returns/:id/reject", (req) =>
    showReturn(rejectReturn(sellersReturn(req).id)),
  );

  seller.post("/parcels/:id/refunds", (req) => {
    const parcel = parcelOfSeller(req.seller.id, req.params.id);
    return sent(
      giveGoodwill(parcel.id, req.seller, {
        amount: req.body.amount,
        fundedBy: "seller",
        key: requestKey(req),
      }),
    );
  });

  staff.get("/returns", () => listReturns("TRUE"));
  staff.post("/returns/:id/approve", (req) =>
    approve(returnWhere("r.id = ?", req.params.id), "requested", "rejected"),
  );

  staff.post("/parcels/:id/refunds", (req) =>
    sent(
      giveGoodwill(req.params.id, req.staff, {
        amount: req.body.amount,
        fundedBy: req.body.funded_by,
        key: requestKey(req),
      }),
    ),
  );

  staff.get("/refunds", (req) => {
    const { status } = req.query;
    return db
      .all("SELECT * FROM refunds ORDER BY created_at DESC, rowid DESC")
      .filter((refund) => !status || refund.status === status)
      .map(showRefund);
  });

  staff.post("/refunds/:id/retry", finance, (req) =>
    sent(retryRefund(req.params.id)),
  );
}
