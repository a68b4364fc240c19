import { sendForOrder } from "../jobs/outgoing.js";
import { now } from "../lib/time.js";
import { cancelParcel } from "./cancelling.js";
import { importDeliveries } from "./carrier-file.js";
import { deliverParcel, shipParcel } from "./shipping.js";
import {
  parcelOfBuyer,
  parcelOfSeller,
  parcelsOfSeller,
  requireParcel,
} from "./store.js";
import { parcelForBuyer, parcelForSeller } from "./views.js";

async function cancel(parcel, cause) {
  const cancelled = cancelParcel(parcel.id, cause);
  await sendForOrder(parcel.order_id);
  return cancelled;
}

export function parcelRoutes({ buyer, seller, staff }) {
  buyer.post("/parcels/:id/received", (req) => {
    const parcel = parcelOfBuyer(req.buyer.id, req.params.id);
    return parcelForBuyer(deliverParcel(parcel.id, now()));
  });

  buyer.post("/parcels/:id/cancel", async (req) => {
    const parcel = parcelOfBuyer(req.buyer.id, req.params.id);
    return parcelForBuyer(await cancel(parcel, "buyer"));
  });

  seller.get("/parcels", (req) => {
    const { status } = req.query;
    return parcelsOfSeller(req.seller.id)
      .filter((parcel) => !status || parcel.status === status)
      .map(parcelForSeller);
  });

  seller.get("/parcels/:id", (req) =>
    parcelForSeller(parcelOfSeller(req.seller.id, req.params.id)),
  );

  seller.post("/parcels/:id/ship", async (req) => {
    const parcel = parcelOfSeller(req.seller.id, req.params.id);
    const shipped = shipParcel(parcel.id, req.body.tracking);
    await sendForOrder(parcel.order_id); // <feature labels/>
    return parcelForSeller(shipped);
  });

  seller.post("/parcels/:id/cancel", async (req) => {
    const parcel = parcelOfSeller(req.seller.id, req.params.id);
    return parcelForSeller(await cancel(parcel, "seller"));
  });

  staff.post("/parcels/:id/cancel", async (req) =>
    parcelForSeller(await cancel(requireParcel(req.params.id), "staff")),
  );
  staff.post("/deliveries", (req) => importDeliveries(req.body));
}
