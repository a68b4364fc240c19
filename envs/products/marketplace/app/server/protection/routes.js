import { sendForOrder } from "../jobs/outgoing.js";
import * as db from "../lib/db.js";
import { approveClaim, makeClaim, rejectClaim, showClaim } from "./claims.js";

export function protectionRoutes({ buyer, staff }) {
  buyer.get("/claims", (req) =>
    db
      .all(
        "SELECT * FROM claims WHERE buyer_id = ? ORDER BY rowid DESC",
        req.buyer.id,
      )
      .map(showClaim),
  );
  buyer.post("/parcels/:id/claims", (req) =>
    showClaim(makeClaim(req.buyer.id, req.params.id, req.body)),
  );

  staff.get("/claims", () =>
    db.all("SELECT * FROM claims ORDER BY rowid DESC").map(showClaim),
  );
  staff.post("/claims/:id/reject", (req) =>
    showClaim(rejectClaim(req.params.id)),
  );

  staff.post("/claims/:id/approve", async (req) => {
    const claim = approveClaim(req.params.id, req.body);
    await sendForOrder(claim.order_id);
    return showClaim(claim);
  });
}
