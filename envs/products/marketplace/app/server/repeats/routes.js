import * as db from "../lib/db.js";
import {
  changeRepeat,
  showRepeat,
  skipRepeat,
  startRepeat,
  stopRepeat,
} from "./repeats.js";

export function repeatRoutes({ buyer }) {
  buyer.get("/repeats", (req) =>
    db
      .all(
        "SELECT * FROM repeats WHERE buyer_id = ? ORDER BY rowid DESC",
        req.buyer.id,
      )
      .map(showRepeat),
  );
  buyer.post("/repeats", (req) => showRepeat(startRepeat(req.buyer, req.body)));
  buyer.patch("/repeats/:id", (req) =>
    showRepeat(changeRepeat(req.buyer, req.params.id, req.body)),
  );
  buyer.post("/repeats/:id/skip", (req) =>
    showRepeat(skipRepeat(req.buyer, req.params.id)),
  );
  buyer.post("/repeats/:id/stop", (req) =>
    showRepeat(stopRepeat(req.buyer, req.params.id)),
  );
}
