import { moveStock } from "../catalog/listings.js";
import { releaseCouponUses } from "../coupons/redeeming.js"; // <feature coupons/>
import { addEntry } from "../earnings/books.js";
import * as db from "../lib/db.js";
import * as log from "../lib/log.js";
import { formatMoney } from "../lib/money.js";
import { now } from "../lib/time.js";
import { mailBuyer, mailSeller } from "../people/mail.js";
import { repeatOrderFailed, repeatOrderPaid } from "../repeats/ordering.js"; // <feature repeat_orders/>
import { releaseVoucherUse } from "../vouchers/redeeming.js"; // <feature vouchers/>
import { restoreCredit } from "../wallet/spending.js"; // <feature wallet/>
import { removeOrdered } from "./cart.js";
import { linesOf, orderById, parcelsOf, WAITING } from "./store.js";

function announceSale(parcel) {
  const contents = linesOf(parcel.id).map(
    (line) => `${line.quantity} x ${line.title}`,
  );
  mailSeller(
    parcel.seller_id,
    "parcel_sold",
    parcel.id,
    "You have a parcel to ship",
    `Please send:\n${contents.join("\n")}`,
  );
}

export function markPaid(orderId, chargeId) {
  db.transaction(() => {
    const order = orderById(orderId);
    if (!WAITING.includes(order.status)) return;
    db.update("orders", order.id, {
      status: "paid",
      paid_at: now(),
      stripe_charge_id: chargeId,
    });
    for (const parcel of parcelsOf(order.id)) {
      db.update("parcels", parcel.id, { status: "paid" });
      addEntry(parcel.seller_id, "sale", parcel.id, parcel.earnings);
      announceSale(parcel);
    }
    if (order.channel === "cart") removeOrdered(order);
    if (order.channel === "repeat") repeatOrderPaid(order); // <feature repeat_orders/>
    mailBuyer(
      order.buyer_id,
      "order_paid",
      order.id,
      "Thank you for your order",
      `We charged ${formatMoney(order.charged, order.currency)} for order ${order.id}.`,
    );
    log.info("order.paid", { order: order.id, charge: chargeId });
  });
}

export function markUnpaid(orderId, status) {
  db.transaction(() => {
    const order = orderById(orderId);
    if (!WAITING.includes(order.status)) return;
    db.update("orders", order.id, { status });
    for (const parcel of parcelsOf(order.id)) {
      db.update("parcels", parcel.id, { status: "void" });
      for (const line of linesOf(parcel.id))
        moveStock(line.listing_id, line.quantity);
    }
    releaseCouponUses(order.id); // <feature coupons/>
    releaseVoucherUse(order.id); // <feature vouchers/>
    restoreCredit(order.id); // <feature wallet/>
    if (order.channel === "repeat") repeatOrderFailed(order); // <feature repeat_orders/>
    log.info(`order.${status}`, { order: order.id });
  });
}
