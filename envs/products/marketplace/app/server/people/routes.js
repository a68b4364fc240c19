import { balanceOf } from "../earnings/balance.js";
import { admin, finance } from "../http/auth.js";
import { sendForOrder } from "../jobs/outgoing.js";
import * as db from "../lib/db.js";
import { found } from "../lib/errors.js";
import * as input from "../lib/input.js";
import { changeBuyer, showBuyer, signUpBuyer } from "./buyers.js";
import { cardsOf, removeCard, saveCard, showCard } from "./cards.js";
import { listMail } from "./mail.js";
import { onboardingLink } from "./onboarding.js";
import {
  requireSeller,
  setAgreedPercent,
  showSeller,
  signUpSeller,
} from "./sellers.js";
import { mailLinks, startSession } from "./sign-in.js";
import { addMember, listMembers, removeMember, showMember } from "./staff.js";
import { reinstate, suspend } from "./suspension.js";

function withBalance(seller) {
  return { ...showSeller(seller), balance: balanceOf(seller.id) };
}

function fromOurPages(req) {
  return req.get("Sec-Fetch-Site") === "same-origin";
}

export function peopleRoutes({ open, buyer, seller, staff }) {
  open.post("/buyers", (req, res) => {
    const made = signUpBuyer(req.body);
    if (fromOurPages(req)) startSession(res, "buyers", made.buyer.id);
    return { ...showBuyer(made.buyer), token: made.token };
  });

  open.post("/sellers", (req, res) => {
    const made = signUpSeller(req.body);
    if (fromOurPages(req)) startSession(res, "sellers", made.seller.id);
    return { ...showSeller(made.seller), token: made.token };
  });

  open.post("/sign-in", (req) => {
    mailLinks(input.email(req.body.email));
    return {};
  });

  buyer.get("/me", (req) => showBuyer(req.buyer));
  buyer.patch("/me", (req) => showBuyer(changeBuyer(req.buyer, req.body)));
  buyer.get("/cards", (req) => cardsOf(req.buyer).map(showCard));
  buyer.post("/cards", async (req) =>
    showCard(await saveCard(req.buyer, req.body)),
  );
  buyer.delete("/cards/:id", async (req) =>
    showCard(await removeCard(req.buyer, req.params.id)),
  );

  seller.get("", (req) => showSeller(req.seller));
  seller.post("/onboarding", (req) => onboardingLink(req.seller));

  staff.get("/me", (req) => showMember(req.staff));
  staff.get("/members", listMembers);
  staff.post("/members", admin, (req) => addMember(req.body));
  staff.delete("/members/:id", admin, (req) => removeMember(req.params.id));
  staff.get("/mail", (req) =>
    listMail(input.optional(req.query.to || undefined, input.text, "to")),
  );

  staff.get("/buyers", () =>
    db
      .all("SELECT * FROM buyers ORDER BY created_at DESC, rowid DESC")
      .map(showBuyer),
  );

  staff.patch("/buyers/:id", finance, (req) => {
    const { id } = found(db.find("buyers", req.params.id), "buyer");
    return showBuyer(
      db.update("buyers", id, {
        tax_exempt: input.flag(req.body.tax_exempt, "tax_exempt"),
      }),
    );
  });

  staff.get("/sellers", () =>
    db
      .all("SELECT * FROM sellers ORDER BY created_at DESC, rowid DESC")
      .map(withBalance),
  );
  staff.get("/sellers/:id", (req) => withBalance(requireSeller(req.params.id)));
  staff.patch("/sellers/:id", finance, (req) =>
    withBalance(
      setAgreedPercent(requireSeller(req.params.id), req.body.agreed_percent),
    ),
  );

  staff.post("/sellers/:id/suspend", admin, async (req) => {
    for (const parcel of suspend(req.params.id))
      await sendForOrder(parcel.order_id);
    return withBalance(requireSeller(req.params.id));
  });

  staff.post("/sellers/:id/reinstate", admin, (req) =>
    withBalance(reinstate(req.params.id)),
  );
}
