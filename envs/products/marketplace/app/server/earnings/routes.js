import { finance } from "../http/auth.js";
import { sendForSeller } from "../jobs/outgoing.js";
import { sendCsv } from "../lib/csv.js";
import { requestKey } from "../lib/input.js";
import { requireSeller } from "../people/sellers.js";
import { adjust } from "./adjustments.js";
import { balanceOf } from "./balance.js";
import { STATEMENT_COLUMNS, statementOf, statementRow } from "./statement.js";

export function earningsRoutes({ seller, staff }) {
  seller.get("/balance", (req) => balanceOf(req.seller.id));
  seller.get("/statement", (req) => statementOf(req.seller.id, req.query));

  seller.get("/statement.csv", (req, res) => {
    const { entries } = statementOf(req.seller.id, req.query);
    sendCsv(res, "statement.csv", STATEMENT_COLUMNS, entries.map(statementRow));
  });

  staff.post("/sellers/:id/adjustments", finance, async (req) => {
    const subject = requireSeller(req.params.id);
    const { id, amount, note } = adjust(
      subject,
      req.staff,
      req.body,
      requestKey(req),
    );
    await sendForSeller(subject.id);
    return { id, amount, note };
  });
}
