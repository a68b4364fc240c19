import {
  changeListing,
  listingBySku,
  listingsOf,
} from "../catalog/listings.js";
import { balanceOf } from "../earnings/balance.js";
import { sendForOrder, sendForSeller } from "../jobs/outgoing.js";
import { invalid, notFound } from "../lib/errors.js";
import { cancelParcel } from "../orders/cancelling.js";
import { shipParcel } from "../orders/shipping.js";
import {
  parcelOfSeller,
  parcelsOfSeller,
  refundedOnParcel,
} from "../orders/store.js";
import { requestPayout } from "../payouts/payouts.js";
import { giveGoodwill } from "../refunds/goodwill.js";

const STATES = {
  paid: "new",
  shipped: "dispatched",
  delivered: "complete",
  cancelled: "void",
};

function decimal(cents) {
  return (cents / 100).toFixed(2);
}

function cents(value, name) {
  if (value == null) {
    return undefined;
  }
  if (
    typeof value !== "string" ||
    !/^\d{1,9}(\.\d{1,2})?$/.test(value.trim())
  ) {
    throw invalid(name + ' must be a string such as "12.50".');
  }
  return Math.round(parseFloat(value) * 100);
}

function reference(req) {
  const ref = req.body.ref;
  if (ref == null) {
    return undefined;
  }
  if (typeof ref !== "string" || ref === "" || ref.length > 200) {
    throw invalid("ref must be text of 1 to 200 characters.");
  }
  return "v1 " + ref;
}

function toItem(listing) {
  return {
    sku: listing.sku,
    name: listing.title,
    price: decimal(listing.price),
    postage: decimal(listing.shipping),
    qty: listing.stock,
  };
}

function toSale(parcel) {
  return {
    id: parcel.id,
    state: STATES[parcel.status],
    gross: decimal(parcel.total),
    refunded: decimal(refundedOnParcel(parcel.id)),
    net: decimal(parcel.earnings),
    tracking_no: parcel.tracking,
  };
}

function onSale(act) {
  return async function (req) {
    const parcel = parcelOfSeller(req.seller.id, req.params.id);
    act(parcel, req);
    await sendForOrder(parcel.order_id);
    return toSale(parcelOfSeller(req.seller.id, parcel.id));
  };
}

function getItems(req) {
  return { items: listingsOf(req.seller.id).map(toItem) };
}

function postItem(req) {
  const listing = listingBySku(req.seller.id, req.params.sku);
  if (!listing) {
    throw notFound("item");
  }
  const changes = {
    price: cents(req.body.price, "price"),
    shipping: cents(req.body.postage, "postage"),
    stock: req.body.qty,
  };
  return toItem(changeListing(req.seller.id, listing.id, changes));
}

function getSales(req) {
  return { sales: parcelsOfSeller(req.seller.id).map(toSale) };
}

function dispatchSale(parcel, req) {
  shipParcel(parcel.id, req.body.tracking_no);
}

function voidSale(parcel) {
  cancelParcel(parcel.id, "seller");
}

function refundSale(parcel, req) {
  giveGoodwill(parcel.id, req.seller, {
    amount: cents(req.body.amount, "amount"),
    fundedBy: "seller",
    key: reference(req),
  });
}

function getFunds(req) {
  const balance = balanceOf(req.seller.id);
  return {
    held: decimal(balance.pending),
    ready: decimal(balance.available),
    owing: decimal(balance.debt),
  };
}

async function postWithdraw(req) {
  const payout = requestPayout(req.seller.id, undefined, reference(req));
  await sendForSeller(req.seller.id);
  return { id: payout.id, amount: decimal(payout.amount) };
}

export function legacyRoutes(v1) {
  v1.get("/items", getItems);
  v1.post("/items/:sku", postItem);
  v1.get("/sales", getSales);
  v1.post("/sales/:id/dispatch", onSale(dispatchSale));
  v1.post("/sales/:id/void", onSale(voidSale));
  v1.post("/sales/:id/refund", onSale(refundSale));
  v1.get("/funds", getFunds);
  v1.post("/withdraw", postWithdraw);
}
