import * as db from "../lib/db.js";
import { found } from "../lib/errors.js";

export const WAITING = ["pending", "requires_action"];

export function orderById(id) {
  const order = db.find("orders", id);
  return order && { ...order, currency: order.currency.toLowerCase() };
}

export function orderOfBuyer(buyerId, id) {
  const order = orderById(id);
  return found(order?.buyer_id === buyerId && order, "order");
}

export function parcelsOf(orderId) {
  return db.all(
    "SELECT * FROM parcels WHERE order_id = ? ORDER BY rowid",
    orderId,
  );
}

export function linesOf(parcelId) {
  return db.all(
    "SELECT * FROM lines WHERE parcel_id = ? ORDER BY rowid",
    parcelId,
  );
}

export function requireParcel(id) {
  return found(db.find("parcels", id), "parcel");
}

export function parcelOfBuyer(buyerId, id) {
  const parcel = db.get(
    `SELECT p.* FROM parcels p
     JOIN orders o ON o.id = p.order_id
     WHERE p.id = ? AND o.buyer_id = ?`,
    id,
    buyerId,
  );
  return found(parcel, "parcel");
}

export function parcelOfSeller(sellerId, id) {
  const parcel = db.get(
    `SELECT * FROM parcels
     WHERE id = ? AND seller_id = ? AND status NOT IN ('unpaid', 'void')`,
    id,
    sellerId,
  );
  return found(parcel, "parcel");
}

export function parcelsOfSeller(sellerId) {
  return db.all(
    `SELECT p.* FROM parcels p
     JOIN orders o ON o.id = p.order_id
     WHERE p.seller_id = ? AND o.status = 'paid'
     ORDER BY o.created_at DESC, p.rowid DESC`,
    sellerId,
  );
}

export function isReleased(parcel) {
  return (
    parcel.released_at !== null ||
    orderById(parcel.order_id).flow === "destination"
  );
}

export function refundedOnOrder(orderId) {
  return db.number(
    "SELECT sum(amount) FROM refunds WHERE order_id = ?",
    orderId,
  );
}

export function refundedOnParcel(parcelId) {
  return db.number(
    "SELECT sum(amount) FROM refunds WHERE parcel_id = ?",
    parcelId,
  );
}

export function leftOfOrder(order) {
  return Math.max(order.total - refundedOnOrder(order.id), 0);
}

export function leftOfParcel(parcel) {
  return Math.max(parcel.total - refundedOnParcel(parcel.id), 0);
}
