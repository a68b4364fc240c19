import { joinPlan, leavePlan, showPlan } from "./plans.js";

export function planRoutes({ seller }) {
  seller.get("/plan", (req) => showPlan(req.seller.id));

  seller.post("/plan", (req) => {
    joinPlan(req.seller.id);
    return showPlan(req.seller.id);
  });

  seller.delete("/plan", (req) => {
    leavePlan(req.seller.id);
    return showPlan(req.seller.id);
  });
}
