import { todaysCategory } from "../catalog/fairground.js";
import { isDisputed, requireUndisputed } from "../disputes/disputes.js";
import { chargeWayBack } from "../labels/labels.js"; // <feature labels/>
import { settings } from "../lib/config.js";
import * as db from "../lib/db.js";
import { conflict, found, requireStatus } from "../lib/errors.js";
import { newId } from "../lib/ids.js";
import * as input from "../lib/input.js";
import * as log from "../lib/log.js";
import { DAY, now } from "../lib/time.js";
import { orderById, requireParcel } from "../orders/store.js";
import { mailBuyer, mailSeller } from "../people/mail.js";
import { askForCredit, wantsCredit } from "../wallet/grants.js"; // <feature wallet/>
import { refundUnits } from "./units.js";

const REASONS = ["faulty", "changed_mind"];

function itemsOf(returnId) {
  return db.all(
    "SELECT line_id, quantity FROM return_items WHERE return_id = ? ORDER BY rowid",
    returnId,
  );
}

function readItems(parcel, value) {
  const quantities = new Map();
  for (const item of input.list(value, "items", 1, 50)) {
    const id = input.text(item?.line, "line");
    const quantity = input.whole(item.quantity, "quantity");
    found(
      db.get(
        "SELECT 1 FROM lines WHERE id = ? AND parcel_id = ?",
        id,
        parcel.id,
      ),
      "line",
    );
    quantities.set(id, (quantities.get(id) ?? 0) + quantity);
  }
  return [...quantities].map(([line_id, quantity]) => ({ line_id, quantity }));
}

function requireUnitsFree(items) {
  for (const item of items) {
    const line = db.find("lines", item.line_id);
    const asked = db.number(
      `SELECT sum(i.quantity) FROM return_items i
       JOIN returns r ON r.id = i.return_id
       WHERE i.line_id = ? AND r.status = 'requested'`,
      line.id,
    );
    const free = line.quantity - line.returned - asked;
    if (item.quantity > free)
      throw conflict("too_many", `${free} of ${line.title} can be returned.`);
  }
}

function requireInTime(parcel) {
  const days =
    orderById(parcel.order_id).return_days ?? settings.old_return_days;
  if (now() >= parcel.delivered_at + days * DAY)
    throw conflict("too_late", `Returns are taken for ${days} days.`);
}

function isFinalSale(item) {
  return (
    todaysCategory(db.find("lines", item.line_id).category) ===
    settings.final_sale_category
  );
}

export function requestReturn(parcelId, body, requestKey) {
  return db.transaction(() => {
    const earlier = db.get(
      "SELECT * FROM returns WHERE parcel_id = ? AND request_key = ?",
      parcelId,
      requestKey,
    );
    if (earlier) return earlier;

    const parcel = requireParcel(parcelId);
    const reason = input.choice(body.reason, "reason", REASONS);
    const items = readItems(parcel, body.items);
    requireStatus(parcel, "parcel", "delivered");
    requireUndisputed(parcel.order_id);
    requireInTime(parcel);
    requireUnitsFree(items);
    if (reason === "changed_mind" && items.some(isFinalSale)) {
      throw conflict(
        "final_sale",
        "That can be returned only if it is faulty.",
      );
    }

    const request = db.insert("returns", {
      id: newId("ret"),
      parcel_id: parcel.id,
      reason,
      status: "requested",
      request_key: requestKey,
      created_at: now(),
    });
    for (const item of items)
      db.insert("return_items", { return_id: request.id, ...item });
    // <feature wallet>
    if (input.optional(body.to_credit, input.flag, "to_credit"))
      askForCredit(request.id);
    // </feature>
    mailSeller(
      parcel.seller_id,
      "return_requested",
      request.id,
      "A buyer wants to return something",
      `Please answer within ${settings.return_answer_days} days.`,
    );
    log.info("return.requested", {
      return: request.id,
      parcel: parcel.id,
      reason,
    });
    return request;
  });
}

export function approveReturn(returnId, ...statuses) {
  return db.transaction(() => {
    const request = db.find("returns", returnId);
    requireStatus(request, "return", ...statuses);
    const parcel = requireParcel(request.parcel_id);
    requireUndisputed(parcel.order_id);
    const items = itemsOf(request.id);
    if (request.status === "rejected") requireUnitsFree(items);

    const details = {
      kind: "return",
      reason: request.reason,
      fundedBy: "seller",
    };
    details.toCredit = wantsCredit(request.id); // <feature wallet/>
    const refund = refundUnits(parcel.id, items, details);
    if (request.reason === "faulty") chargeWayBack(parcel.id); // <feature labels/>
    return db.update("returns", request.id, {
      status: "approved",
      refund_id: refund?.id,
    });
  });
}

function close(returnId, status) {
  requireStatus(db.find("returns", returnId), "return", "requested");
  return db.update("returns", returnId, { status });
}

export function withdrawReturn(returnId) {
  return db.transaction(() => close(returnId, "withdrawn"));
}

export function rejectReturn(returnId) {
  return db.transaction(() => {
    const request = close(returnId, "rejected");
    const order = orderById(requireParcel(request.parcel_id).order_id);
    mailBuyer(
      order.buyer_id,
      "return_rejected",
      request.id,
      "The seller rejected your return",
      "If you disagree, write to us and we will look at it.",
    );
    return request;
  });
}

export function approveUnansweredReturns() {
  db.transaction(() => {
    const due = db.all(
      `SELECT r.id, p.order_id FROM returns r
       JOIN parcels p ON p.id = r.parcel_id
       WHERE r.status = 'requested' AND r.created_at <= ?
       ORDER BY r.rowid`,
      now() - settings.return_answer_days * DAY,
    );
    for (const request of due) {
      if (!isDisputed(request.order_id)) approveReturn(request.id, "requested");
    }
  });
}

export function showReturn(request) {
  return {
    id: request.id,
    parcel: request.parcel_id,
    reason: request.reason,
    items: itemsOf(request.id).map((item) => ({
      line: item.line_id,
      quantity: item.quantity,
    })),
    status: request.status,
    refund: request.refund_id,
    created_at: request.created_at,
  };
}
