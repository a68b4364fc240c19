import { finance } from "../http/auth.js";
import * as db from "../lib/db.js";
import { found } from "../lib/errors.js";
import * as input from "../lib/input.js";
import { creditOf, grantCredit, showGrant, spendableGrants } from "./grants.js";

function giveCredit(req) {
  const buyer = found(db.find("buyers", req.params.id), "buyer");
  const key = input.requestKey(req);
  const requestKey = key && `${req.staff.id}:${buyer.id}:${key}`;
  return db.transaction(() => {
    const earlier = db.get(
      "SELECT * FROM credit_grants WHERE request_key = ?",
      requestKey,
    );
    if (earlier) return earlier;
    return grantCredit(buyer.id, {
      amount: input.whole(req.body.amount, "amount"),
      note: input.text(req.body.note, "note"),
      source: "staff",
      requestKey,
    });
  });
}

export function walletRoutes({ buyer, staff }) {
  buyer.get("/credit", (req) => ({
    balance: creditOf(req.buyer.id),
    grants: spendableGrants(req.buyer.id).map(showGrant),
  }));
  staff.post("/buyers/:id/credit", finance, (req) =>
    showGrant(giveCredit(req)),
  );
}
