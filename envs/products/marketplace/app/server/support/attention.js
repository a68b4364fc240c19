import { showDispute } from "../disputes/disputes.js";
import * as db from "../lib/db.js";
import { statusOf } from "../people/sellers.js";

function item(kind, reference, amount) {
  return { kind, reference, amount };
}

function failedRefunds() {
  const rows = db.all(
    "SELECT * FROM refunds WHERE status = 'failed' ORDER BY rowid DESC",
  );
  return rows.map((refund) =>
    item("refund_failed", refund.id, refund.card_amount),
  );
}

function unansweredDisputes() {
  const rows = db.all(
    "SELECT * FROM disputes WHERE status IN ('inquiry', 'open') ORDER BY rowid DESC",
  );
  return rows
    .map(showDispute)
    .filter((dispute) => !dispute.answered)
    .map((dispute) => item("dispute_unanswered", dispute.id, dispute.amount));
}

function unsentTransfers() {
  const rows = db.all(
    `SELECT seller_id, sum(amount) AS amount FROM transfers
     WHERE stripe_transfer_id IS NULL
     GROUP BY seller_id`,
  );
  return rows.map((row) => item("transfers_unsent", row.seller_id, row.amount));
}

function doubtfulDebts() {
  const rows = db.all(
    "SELECT * FROM sellers WHERE debt > 0 ORDER BY rowid DESC",
  );
  return rows
    .filter((seller) => statusOf(seller) !== "active")
    .map((seller) => item("debt_doubtful", seller.id, seller.debt));
}

export function needsAttention() {
  return [
    ...failedRefunds(),
    ...unansweredDisputes(),
    ...unsentTransfers(),
    ...doubtfulDebts(),
  ];
}
