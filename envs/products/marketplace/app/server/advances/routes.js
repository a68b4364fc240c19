import { sendForSeller } from "../jobs/outgoing.js";
import * as db from "../lib/db.js";
import { requestKey } from "../lib/input.js";
import { limitOf, showAdvance, takeAdvance } from "./advances.js";

export function advanceRoutes({ seller }) {
  seller.get("/advances", (req) => {
    const advances = db.all(
      "SELECT * FROM advances WHERE seller_id = ? ORDER BY rowid DESC",
      req.seller.id,
    );
    return { limit: limitOf(req.seller.id), data: advances.map(showAdvance) };
  });

  seller.post("/advances", async (req) => {
    const advance = takeAdvance(req.seller.id, req.body, requestKey(req));
    await sendForSeller(req.seller.id);
    return showAdvance(advance);
  });
}
