import { advanceRoutes } from "../advances/routes.js"; // <feature advances/>
import { catalogRoutes } from "../catalog/routes.js";
import { couponRoutes } from "../coupons/routes.js"; // <feature coupons/>
import { disputeRoutes } from "../disputes/routes.js";
import { earningsRoutes } from "../earnings/routes.js";
import { labelRoutes } from "../labels/routes.js"; // <feature labels/>
import { legacyRoutes } from "../legacy/v1.js";
import { offerRoutes } from "../offers/routes.js"; // <feature offers/>
import { parcelRoutes } from "../orders/parcel-routes.js";
import { orderRoutes } from "../orders/routes.js";
import { payoutRoutes } from "../payouts/routes.js";
import { peopleRoutes } from "../people/routes.js";
import { planRoutes } from "../plans/routes.js"; // <feature pro_plan/>
import { protectionRoutes } from "../protection/routes.js"; // <feature protection/>
import { refundRoutes } from "../refunds/routes.js";
import { repeatRoutes } from "../repeats/routes.js"; // <feature repeat_orders/>
import { reportRoutes } from "../reports/routes.js";
import { reserveRoutes } from "../reserves/routes.js"; // <feature reserves/>
import { recordStaffRequest } from "../support/audit.js";
import { supportRoutes } from "../support/routes.js";
import { tipRoutes } from "../tips/routes.js"; // <feature tips/>
import { voucherRoutes } from "../vouchers/routes.js"; // <feature vouchers/>
import { walletRoutes } from "../wallet/routes.js"; // <feature wallet/>
import { anyone, asBuyer, asSeller, asStaff } from "./auth.js";

/** Routes under a prefix. A handler returns its JSON, and an array becomes `{ data }`. */
function area(app, prefix, guard) {
  const adder =
    (method) =>
    (path, ...steps) => {
      const handler = steps.pop();
      app[method](prefix + path, guard, ...steps, async (req, res) => {
        const result = await handler(req, res);
        recordStaffRequest(req);
        if (!res.headersSent)
          res.json(Array.isArray(result) ? { data: result } : result);
      });
    };
  return Object.fromEntries(
    ["get", "post", "put", "patch", "delete"].map((method) => [
      method,
      adder(method),
    ]),
  );
}

export function mountApi(app) {
  const api = {
    open: area(app, "/api", anyone),
    buyer: area(app, "/api", asBuyer),
    seller: area(app, "/api/seller", asSeller),
    staff: area(app, "/api/staff", asStaff),
  };
  peopleRoutes(api);
  catalogRoutes(api);
  orderRoutes(api);
  parcelRoutes(api);
  refundRoutes(api);
  earningsRoutes(api);
  payoutRoutes(api);
  disputeRoutes(api);
  reportRoutes(api);
  supportRoutes(api);
  couponRoutes(api); // <feature coupons/>
  voucherRoutes(api); // <feature vouchers/>
  walletRoutes(api); // <feature wallet/>
  planRoutes(api); // <feature pro_plan/>
  labelRoutes(api); // <feature labels/>
  offerRoutes(api); // <feature offers/>
  protectionRoutes(api); // <feature protection/>
  repeatRoutes(api); // <feature repeat_orders/>
  advanceRoutes(api); // <feature advances/>
  reserveRoutes(api); // <feature reserves/>
  tipRoutes(api); // <feature tips/>
  legacyRoutes(area(app, "/v1", asSeller));
}
