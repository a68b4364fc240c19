import { finance } from "../http/auth.js";
import * as db from "../lib/db.js";
import { conflict, found, requireStatus } from "../lib/errors.js";
import * as input from "../lib/input.js";
import { isRefused, stripe } from "../lib/stripe.js";
import { parcelsOf } from "../orders/store.js";
import { showDispute } from "./disputes.js";
import { disputeChanged, followDispute } from "./following.js";

function requireDispute(id) {
  return found(db.find("disputes", id), "dispute");
}

async function answer(dispute, ask) {
  try {
    await followDispute(await ask());
  } catch (error) {
    if (!isRefused(error)) throw error;
    await disputeChanged(dispute);
    throw conflict(
      "wrong_state",
      "Stripe takes no such answer to this dispute any more.",
    );
  }
}

async function submitEvidence(dispute, body) {
  const evidence = { uncategorized_text: input.text(body.text, "text", 5000) };
  requireStatus(dispute, "dispute", "inquiry", "open");
  if (dispute.answered_in === dispute.status)
    throw conflict("wrong_state", "The dispute has been answered.");
  const numbers = parcelsOf(dispute.order_id)
    .map((parcel) => parcel.tracking)
    .filter(Boolean);
  if (numbers.length > 0)
    evidence.shipping_tracking_number = numbers.join(", ");
  await answer(dispute, () =>
    stripe.disputes.update(dispute.id, { evidence, submit: true }),
  );
  db.update("disputes", dispute.id, { answered_in: dispute.status });
}

export function disputeRoutes({ staff }) {
  staff.get("/disputes", (req) => {
    const { status } = req.query;
    return db
      .all("SELECT * FROM disputes ORDER BY rowid DESC")
      .filter((dispute) => !status || dispute.status === status)
      .map(showDispute);
  });

  staff.post("/disputes/:id/evidence", finance, async (req) => {
    await submitEvidence(requireDispute(req.params.id), req.body);
    return showDispute(requireDispute(req.params.id));
  });

  staff.post("/disputes/:id/accept", finance, async (req) => {
    const dispute = requireDispute(req.params.id);
    requireStatus(dispute, "dispute", "open");
    await answer(dispute, () => stripe.disputes.close(dispute.id));
    return showDispute(requireDispute(dispute.id));
  });
}
