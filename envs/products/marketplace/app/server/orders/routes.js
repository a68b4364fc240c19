import { finance } from "../http/auth.js";
import * as db from "../lib/db.js";
import { declined, found } from "../lib/errors.js";
import * as input from "../lib/input.js";
import { chosenMethod } from "../people/cards.js";
import { draftOrder } from "../pricing/draft.js";
import { currentRates, setRate } from "../pricing/rates.js";
import { putInCart, showCart } from "./cart.js";
import { collect, refresh } from "./payment.js";
import { orderWithKey, placeOrder } from "./placing.js";
import { orderById, orderOfBuyer } from "./store.js";
import { orderForBuyer, orderForStaff, showQuote } from "./views.js";
import { buyersWish, telephoneWish } from "./wishes.js";

function scopedKey(req, callerId) {
  const key = input.requestKey(req);
  return key && `${callerId}:${key}`;
}

async function placeAndPay(key, place) {
  const { id } = db.transaction(() => orderWithKey(key) ?? place());
  const order = await collect(id);
  if (order.status === "failed") throw declined();
  return order;
}

export function orderRoutes({ open, buyer, staff }) {
  open.get("/rates", () => ({ rates: currentRates() }));

  staff.put("/rates/:currency", finance, (req) => {
    setRate(req.params.currency, req.body.rate);
    return { rates: currentRates() };
  });

  buyer.get("/cart", (req) => showCart(req.buyer.id));

  buyer.put("/cart/:listing", (req) => {
    putInCart(req.buyer.id, req.params.listing, req.body);
    return showCart(req.buyer.id);
  });

  buyer.post("/quotes", (req) =>
    showQuote(draftOrder(req.buyer, buyersWish(req.buyer, req.body))),
  );

  buyer.post("/orders", async (req) => {
    const key = scopedKey(req, req.buyer.id);
    const order = await placeAndPay(key, () =>
      placeOrder(
        req.buyer,
        buyersWish(req.buyer, req.body),
        chosenMethod(req.buyer, req.body),
        key,
      ),
    );
    return orderForBuyer(order);
  });

  buyer.get("/orders", (req) => {
    const rows = db.all(
      "SELECT id FROM orders WHERE buyer_id = ? ORDER BY created_at DESC, rowid DESC",
      req.buyer.id,
    );
    return rows.map((row) => orderForBuyer(orderById(row.id)));
  });

  buyer.get("/orders/:id", (req) =>
    orderForBuyer(orderOfBuyer(req.buyer.id, req.params.id)),
  );

  buyer.post("/orders/:id/confirm", async (req) => {
    const order = orderOfBuyer(req.buyer.id, req.params.id);
    return orderForBuyer(await refresh(order.id));
  });

  staff.post("/orders", async (req) => {
    const key = scopedKey(req, req.staff.id);
    const order = await placeAndPay(key, () => {
      const caller = found(
        db.find("buyers", input.text(req.body.buyer, "buyer")),
        "buyer",
      );
      const card = chosenMethod(caller, { card: req.body.card });
      return placeOrder(caller, telephoneWish(caller, req.body), card, key);
    });
    return orderForStaff(order);
  });

  staff.get("/orders", () => {
    const rows = db.all(
      "SELECT id FROM orders ORDER BY created_at DESC, rowid DESC",
    );
    return rows.map((row) => orderForStaff(orderById(row.id)));
  });

  staff.get("/orders/:id", (req) =>
    orderForStaff(found(orderById(req.params.id), "order")),
  );
}
