import { finance } from "../http/auth.js";
import * as db from "../lib/db.js";
import { declined } from "../lib/errors.js";
import { requestKey } from "../lib/input.js";
import { payTip } from "./payment.js";
import { refundTip, sendTipRefunds } from "./refunding.js";
import { showTip, startTip } from "./tips.js";

function listTips(condition, ...params) {
  return db
    .all(`SELECT * FROM tips WHERE ${condition} ORDER BY rowid DESC`, ...params)
    .map(showTip);
}

export function tipRoutes({ buyer, seller, staff }) {
  buyer.get("/tips", (req) => listTips("buyer_id = ?", req.buyer.id));

  buyer.post("/parcels/:id/tips", async (req) => {
    const { id } = startTip(
      req.buyer,
      req.params.id,
      req.body,
      requestKey(req),
    );
    const tip = await payTip(id);
    if (tip.status === "failed") throw declined();
    return showTip(tip);
  });

  seller.get("/tips", (req) =>
    listTips("seller_id = ? AND paid_at IS NOT NULL", req.seller.id),
  );
  staff.get("/tips", () => listTips("paid_at IS NOT NULL"));

  staff.post("/tips/:id/refund", finance, async (req) => {
    const tip = refundTip(req.params.id);
    await sendTipRefunds(tip.id);
    return showTip(tip);
  });
}
