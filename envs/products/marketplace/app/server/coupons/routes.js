import * as db from "../lib/db.js";
import { createCoupon, endCoupon, showCoupon } from "./coupons.js";

export function couponRoutes({ seller }) {
  seller.get("/coupons", (req) =>
    db
      .all(
        "SELECT * FROM coupons WHERE seller_id = ? ORDER BY rowid DESC",
        req.seller.id,
      )
      .map(showCoupon),
  );
  seller.post("/coupons", (req) =>
    showCoupon(createCoupon(req.seller.id, req.body)),
  );
  seller.post("/coupons/:id/end", (req) =>
    showCoupon(endCoupon(req.seller.id, req.params.id)),
  );
}
