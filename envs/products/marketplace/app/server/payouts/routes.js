import { sendForSeller } from "../jobs/outgoing.js";
import * as db from "../lib/db.js";
import { requestKey } from "../lib/input.js";
import { showSeller } from "../people/sellers.js";
import { requestPayout, setSchedule, showPayout } from "./payouts.js";

export function payoutRoutes({ seller }) {
  seller.get("/payouts", function (req) {
    return db
      .all(
        "SELECT * FROM payouts WHERE seller_id = ? ORDER BY rowid DESC",
        req.seller.id,
      )
      .map(showPayout);
  });

  seller.post("/payouts", async function (req) {
    const payout = requestPayout(
      req.seller.id,
      req.body.amount,
      requestKey(req),
    );
    await sendForSeller(req.seller.id);
    return showPayout(db.find("payouts", payout.id));
  });

  seller.post("/payouts/resume", function (req) {
    return showSeller(
      db.update("sellers", req.seller.id, { payouts_paused: false }),
    );
  });

  seller.put("/payout-schedule", function (req) {
    return showSeller(setSchedule(req.seller.id, req.body));
  });
}
