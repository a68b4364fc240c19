import { admin } from "../http/auth.js";
import { sendForOrder } from "../jobs/outgoing.js";
import * as input from "../lib/input.js";
import { importListings } from "./importing.js";
import {
  changeListing,
  createListing,
  listingsOf,
  requireListing,
  searchListings,
  showListing,
} from "./listings.js";
import { recall } from "./recalls.js";

export function catalogRoutes({ open, seller, staff }) {
  open.get("/listings", (req) => {
    const filter = (name) =>
      input.optional(req.query[name] || undefined, input.text, name);
    return searchListings({
      category: filter("category"),
      seller: filter("seller"),
      q: filter("q"),
    }).map(showListing);
  });

  open.get("/listings/:id", (req) =>
    showListing(requireListing(req.params.id)),
  );

  seller.get("/listings", (req) => listingsOf(req.seller.id).map(showListing));
  seller.post("/listings", (req) =>
    showListing(createListing(req.seller.id, req.body)),
  );
  seller.post("/listings/import", (req) =>
    importListings(req.seller.id, req.body),
  );
  seller.patch("/listings/:id", (req) =>
    showListing(changeListing(req.seller.id, req.params.id, req.body)),
  );

  staff.post("/listings/:id/recall", admin, async (req) => {
    for (const orderId of recall(req.params.id)) await sendForOrder(orderId);
    return showListing(requireListing(req.params.id));
  });
}
