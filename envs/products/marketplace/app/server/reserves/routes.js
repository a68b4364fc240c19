import { finance } from "../http/auth.js";
import { sendForSeller } from "../jobs/outgoing.js";
import * as db from "../lib/db.js";
import * as input from "../lib/input.js";
import { requireSeller } from "../people/sellers.js";
import { reservePercentOf, setReservePercent } from "./percentages.js";
import { releaseReserve } from "./releasing.js";
import { showReserve } from "./reserves.js";

export function reserveRoutes({ seller, staff }) {
  seller.get("/reserves", (req) => {
    const reserves = db.all(
      "SELECT * FROM reserves WHERE seller_id = ? ORDER BY rowid DESC",
      req.seller.id,
    );
    return {
      percent: reservePercentOf(req.seller.id),
      data: reserves.map(showReserve),
    };
  });

  staff.get("/reserves", () =>
    db.all("SELECT * FROM reserves ORDER BY rowid DESC").map(showReserve),
  );

  staff.put("/sellers/:id/reserve", finance, (req) => {
    const { id } = requireSeller(req.params.id);
    setReservePercent(id, input.percent(req.body.percent, "percent", 0, 50));
    return { percent: reservePercentOf(id) };
  });

  staff.post("/reserves/:id/release", finance, async (req) => {
    const reserve = releaseReserve(req.params.id);
    await sendForSeller(reserve.seller_id);
    return showReserve(reserve);
  });
}
