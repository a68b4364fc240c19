import { acceptOffer } from "./agreeing.js";
import {
  closeOffer,
  counterOffer,
  makeOffer,
  offersOf,
  showOffer,
} from "./offers.js";

function asBuyer(req) {
  return { buyer_id: req.buyer.id };
}

function asSeller(req) {
  return { seller_id: req.seller.id };
}

export function offerRoutes({ buyer, seller }) {
  buyer.get("/offers", (req) => offersOf(asBuyer(req)).map(showOffer));
  buyer.post("/offers", (req) => showOffer(makeOffer(req.buyer, req.body)));
  buyer.post("/offers/:id/accept", async (req) =>
    showOffer(await acceptOffer(asBuyer(req), req.params.id, "countered")),
  );
  buyer.post("/offers/:id/withdraw", (req) =>
    showOffer(
      closeOffer(
        asBuyer(req),
        req.params.id,
        ["open", "countered"],
        "withdrawn",
      ),
    ),
  );

  seller.get("/offers", (req) => offersOf(asSeller(req)).map(showOffer));
  seller.post("/offers/:id/accept", async (req) =>
    showOffer(await acceptOffer(asSeller(req), req.params.id, "open")),
  );
  seller.post("/offers/:id/decline", (req) =>
    showOffer(closeOffer(asSeller(req), req.params.id, ["open"], "declined")),
  );
  seller.post("/offers/:id/counter", (req) =>
    showOffer(counterOffer(asSeller(req), req.params.id, req.body)),
  );
}
