import { finance } from "../http/auth.js";
import * as db from "../lib/db.js";
import { createVoucher, endVoucher, showVoucher } from "./vouchers.js";

export function voucherRoutes({ staff }) {
  staff.get("/vouchers", () =>
    db.all("SELECT * FROM vouchers ORDER BY rowid DESC").map(showVoucher),
  );
  staff.post("/vouchers", finance, (req) =>
    showVoucher(createVoucher(req.body)),
  );
  staff.post("/vouchers/:id/end", finance, (req) =>
    showVoucher(endVoucher(req.params.id)),
  );
}
