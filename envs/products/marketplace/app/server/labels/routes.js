import { finance } from "../http/auth.js";
import { sendForSeller } from "../jobs/outgoing.js";
import * as db from "../lib/db.js";
import { buyLabel, reweighLabel, showLabel, voidLabel } from "./labels.js";

async function settled(label) {
  await sendForSeller(label.seller_id);
  return showLabel(label);
}

export function labelRoutes({ seller, staff }) {
  seller.get("/labels", (req) =>
    db
      .all(
        "SELECT * FROM labels WHERE seller_id = ? ORDER BY rowid DESC",
        req.seller.id,
      )
      .map(showLabel),
  );
  seller.post("/parcels/:id/label", (req) =>
    showLabel(buyLabel(req.seller.id, req.params.id, req.body)),
  );
  seller.post("/labels/:id/void", (req) =>
    settled(voidLabel(req.seller.id, req.params.id)),
  );
  staff.get("/labels", () =>
    db.all("SELECT * FROM labels ORDER BY rowid DESC").map(showLabel),
  );
  staff.post("/labels/:id/reweigh", finance, (req) =>
    settled(reweighLabel(req.params.id, req.body)),
  );
}
