import { requireUndisputed } from "../disputes/disputes.js";
import { addEntry, chargeFee, credit } from "../earnings/books.js";
import * as db from "../lib/db.js";
import { conflict, found, requireStatus } from "../lib/errors.js";
import { newId } from "../lib/ids.js";
import * as log from "../lib/log.js";
import { now } from "../lib/time.js";
import { parcelOfSeller } from "../orders/store.js";
import { newTrackingNumber, priceFor, readGrams } from "./carrier.js";

function labelOf(parcelId, status) {
  return db.get(
    "SELECT * FROM labels WHERE parcel_id = ? AND status = ?",
    parcelId,
    status,
  );
}

function cancelFee(label, amount) {
  addEntry(label.seller_id, "fee", label.id, amount);
  credit(label.seller_id, amount, `Label ${label.id}`);
}

function makeVoid(label) {
  cancelFee(label, label.price);
  log.info("label.voided", { label: label.id });
  return db.update("labels", label.id, { status: "void" });
}

export function buyLabel(sellerId, parcelId, body) {
  return db.transaction(() => {
    const parcel = parcelOfSeller(sellerId, parcelId);
    const grams = readGrams(body.grams);
    requireStatus(parcel, "parcel", "paid");
    requireUndisputed(parcel.order_id);
    if (labelOf(parcel.id, "bought"))
      throw conflict("wrong_state", "The parcel has a label.");
    const label = db.insert("labels", {
      id: newId("lbl"),
      parcel_id: parcel.id,
      seller_id: sellerId,
      grams,
      price: priceFor(grams),
      tracking: newTrackingNumber(),
      status: "bought",
      created_at: now(),
    });
    chargeFee(sellerId, label.price, label.id);
    log.info("label.bought", { label: label.id, parcel: parcel.id });
    return label;
  });
}

export function voidLabel(sellerId, id) {
  return db.transaction(() => {
    const label = found(
      db.get(
        "SELECT * FROM labels WHERE id = ? AND seller_id = ?",
        id,
        sellerId,
      ),
      "label",
    );
    requireStatus(label, "label", "bought");
    return makeVoid(label);
  });
}

export function voidLabelOf(parcelId) {
  const label = labelOf(parcelId, "bought");
  if (label) makeVoid(label);
}

export function labelTracking(parcelId) {
  return labelOf(parcelId, "bought")?.tracking;
}

export function settleLabel(parcelId, tracking) {
  const label = labelOf(parcelId, "bought");
  if (!label) return;
  if (label.tracking === tracking) {
    db.update("labels", label.id, { status: "used" });
  } else {
    makeVoid(label);
  }
}

export function reweighLabel(id, body) {
  return db.transaction(() => {
    const label = found(db.find("labels", id), "label");
    const grams = readGrams(body.grams);
    requireStatus(label, "label", "used");
    if (label.reweighed_at)
      throw conflict("wrong_state", "The label has been reweighed.");
    const price = priceFor(grams);
    if (price > label.price)
      chargeFee(label.seller_id, price - label.price, label.id);
    if (price < label.price) cancelFee(label, label.price - price);
    return db.update("labels", label.id, { grams, price, reweighed_at: now() });
  });
}

export function chargeWayBack(parcelId) {
  const label = labelOf(parcelId, "used");
  if (!label || label.way_back_charged_at) return;
  chargeFee(label.seller_id, label.price, label.id);
  db.update("labels", label.id, { way_back_charged_at: now() });
}

export function showLabel(label) {
  return {
    id: label.id,
    parcel: label.parcel_id,
    grams: label.grams,
    price: label.price,
    tracking: label.tracking,
    status: label.status,
  };
}
